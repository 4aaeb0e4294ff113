// The one path from a source to an app, for `weft::compile` and `OneStepRun`.

#ifndef WEFT_LIB_COMPILER_COMPILATION_H
#define WEFT_LIB_COMPILER_COMPILATION_H

#include "Accuracy.h"
#include "AppState.h"

namespace weft {

/// The inputs that a program will run on, if they are known when it is
/// compiled, as in a one-step run of he-run.
struct KnownInputs {
  /// One set for each instance, or one for all.
  ArrayRef<Tensors> sets;
  /// Throws unless the compiled program accepts the sets.
  function_ref<void(const rns::LoweredProgram &)> check = nullptr;
  /// Whether `measureBits` will be called.
  bool keepsReferenceResults = false;
  /// Seeds the simulated noise. With a seed and no `planTarget`, the parameters
  /// are those of avx2, so that all targets give the same ciphertexts.
  std::optional<uint64_t> testSeed{};
};

/// Each public function throws `weft::Error`.
class Compilation {
public:
  /// Parses the source, checks its entry function, and loads the samples.
  Compilation(const Source &source, const CompileOptions &options,
              const Observer &observer);

  /// Until `run`, the caller may add attributes to the entry's arguments.
  func::FuncOp getEntry() const { return entry; }
  /// The entry's inputs and outputs as the source declares them.
  const ckks::Ports &getPorts() const { return ports; }
  /// For each input, whether its range comes from its samples.
  ArrayRef<bool> getCalibratedInputs() const { return isCalibrated; }

  /// Compiles the program, once. A plan suits usual inputs from across the
  /// ranges. Known ones may need more bits, as when their result is far below
  /// its range. So they are simulated, and the program is compiled again with
  /// more bits until each set has the precision.
  App run(const KnownInputs &inputs = {});

  /// After `run`: the simulation of each known set, and their time together.
  ArrayRef<ckks::Simulation> getSimulations() const { return simulations; }
  double getSimulationMilliseconds() const { return milliseconds; }
  /// The bits to which an instance's result agrees with the source program's.
  double measureBits(size_t instance, size_t output,
                     ArrayRef<Complex> elements) const;
  /// Throws unless an instance's result is as accurate as the program states.
  void check(size_t instance, size_t output, ArrayRef<Complex> elements) const;
  /// The rescales that the plan allows.
  unsigned getLevels() const { return model.levels.size() - 1; }

private:
  bool hasAgreement() const { return pipeline.agreement != 0; }
  /// Gives the arguments the ranges and the columns of the options.
  void describeArguments(const CompileOptions &options);
  void loadSamples(ArrayRef<CompileOptions::Samples> samples);
  /// Reconciles the precision that was asked for with a plan in the source.
  LogicalResult settlePrecision();
  /// Runs both halves of the pipeline on a copy of the source.
  LogicalResult lower();
  /// The highest precision below the one asked for that has a plan, or 0.
  unsigned findPrecisionWithinReach();
  /// Fails at the line of a promise that a known set breaks.
  LogicalResult simulateKnownSets();
  LogicalResult compileUntilPrecise();
  /// Refuses, at compile time, an app that its server could not emit, or whose
  /// results its client could never decrypt.
  LogicalResult checkDeployable();
  /// Runs the source program on the known sets, unless that was done before.
  LogicalResult computeReferenceResults();

  /// Each of these three raises the pipeline's extra bits if a known set's
  /// results lack the precision. The causes are the polynomials or a tie, a
  /// result that is small beside its planned error, and noise.
  LogicalResult checkApproximation(size_t set);
  LogicalResult checkPlannedError(size_t set);
  LogicalResult checkNoise(size_t set);
  /// Adds `bits` to `extra`, or refuses the set if no plan can have so many.
  LogicalResult askForBits(size_t set, double bits, unsigned &extra);

  const Observer &observer;
  PipelineOptions pipeline;
  Target target;
  bool hasPlanTarget;
  /// `run` hands this over to the app.
  std::unique_ptr<ParsedModule> source;
  func::FuncOp entry;
  ckks::Ports ports;
  SmallVector<bool> isCalibrated;
  bool hasGivenPlan = false;

  KnownInputs known;
  /// The source program's results for each known set, once they are needed.
  std::vector<Tensors> referenceResults;
  Refiner refiner;
  ckks::SimulationOptions model;
  std::vector<ckks::Simulation> simulations;
  double milliseconds = 0;

  LayerReport layerReport;
  /// Copies of the source: as layers if it is packed so, as `ckks` with levels,
  /// and as planned kernels.
  OwningOpRef<func::FuncOp> layers;
  OwningOpRef<ModuleOp> managed;
  OwningOpRef<ModuleOp> lowered;
  FailureOr<rns::LoweredProgram> program;
};

} // namespace weft

#endif // WEFT_LIB_COMPILER_COMPILATION_H
