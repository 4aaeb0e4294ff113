// What he-run needs beyond weft/Compiler.h: compiling for known
// inputs, test seeds, timings, profiles and the precision of unrounded results.
// It is the only header of this folder that he-run includes. It is not public,
// since a seed or an unrounded result gives the secret key away.

#ifndef WEFT_LIB_COMPILER_ONESTEPRUN_H
#define WEFT_LIB_COMPILER_ONESTEPRUN_H

#include "weft/Analysis/LoweredProgram.h"
#include "weft/Compiler.h"
#include "weft/Dialect/CKKS/IR/Ports.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/Params/Target.h"

namespace weft {

class Compilation;

/// The elements of each argument, or of each result, of one instance.
using Tensors = SmallVector<Slots>;

struct ExecutionOptions {
  unsigned repeat = 1;
  /// Makes the keys and the noise the same in every run.
  std::optional<uint64_t> testSeed;
  /// Whether to compare the results with the source program's, and refuse them
  /// if they lack the precision.
  bool check = false;
  /// Whether to also time each launch, and a stream of evaluations.
  bool profile = false;
  bool stream = false;
};

struct Execution {
  /// The results of each instance. A simulation has them only for each distinct
  /// set of inputs.
  std::vector<Tensors> results;
  /// The time to make keys and to load them and the weights.
  double setupMilliseconds = 0;
  /// The median time of one evaluation.
  double milliseconds = 0;
  /// The mean time of one evaluation in a stream, with the transfers from and
  /// to the host's memory.
  std::optional<double> streamMilliseconds;
  /// The bytes in use on the GPU after the evaluations. The driver has no
  /// figure from before there is a context, so this counts from an empty
  /// device.
  std::optional<uint64_t> gpuBytes;
  /// If profiled, the median time of each launch when it runs alone.
  std::vector<double> launchMicroseconds;
  /// With a test seed, the SHA-256 of the results' ciphertexts.
  std::string digest;
  /// If checked, the bits to which the worst result agreed with the source
  /// program's before it was rounded.
  std::optional<double> precisionBits;
  Target target = Target::Simulate;
  /// The arithmetic of the kernels, if the target has any.
  std::optional<rt::Arithmetic> arithmetic;
  /// The most memory that the process has had resident.
  uint64_t peakHostBytes = 0;
};

struct TimedEvaluation {
  /// The results of the last evaluation that was timed.
  std::vector<Ciphertext> results;
  Execution execution;
  const rns::LoweredProgram &program;
};

/// Evaluates encrypted inputs `repeat` times, with an evaluator of `app` on
/// `target` that no other thread uses.
TimedEvaluation timeEvaluation(const App &app, CompileOptions::Target target,
                               const Evaluator &evaluator,
                               std::span<const Ciphertext> inputs,
                               unsigned repeat);

/// Takes a source and clear inputs to clear results: construct it, `compile`
/// once, and `execute`. Each of the three throws `weft::Error`.
class OneStepRun {
public:
  /// Parses the source. The observer must outlive this object.
  OneStepRun(const Source &source, const CompileOptions &compileOptions,
             const ExecutionOptions &options, const Observer &observer);
  ~OneStepRun();

  /// Until `compile`, the caller may add attributes to the entry's arguments.
  func::FuncOp getEntry() const;
  /// The entry's inputs and outputs as the source declares them.
  const ckks::Ports &getPorts() const;
  /// For each input, whether its range comes from its samples.
  ArrayRef<bool> getCalibratedInputs() const;

  /// Compiles with as many bits as `inputs` need, which must outlive this
  /// object. They are one set for each instance, or one for all. `checkInputs`
  /// throws unless a compiled program accepts them.
  Program compile(ArrayRef<Tensors> inputs,
                  function_ref<void(const rns::LoweredProgram &)> checkInputs);
  /// After `compile`: the program as kernels, and the rescales that it allows.
  const rns::LoweredProgram &getLowered() const;
  unsigned getLevels() const;

  /// Makes keys, encrypts, evaluates and decrypts; or else simulates all that.
  Execution execute() const;

private:
  std::unique_ptr<Compilation> compilation;
  ExecutionOptions options;
  const Observer &observer;
  ArrayRef<Tensors> sets;
  std::optional<App> app;
};

} // namespace weft

#endif // WEFT_LIB_COMPILER_ONESTEPRUN_H
