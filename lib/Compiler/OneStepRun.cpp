#include "OneStepRun.h"

#include "Compilation.h"
#include "Execute.h"
#include "Host/Memory.h"
#include "Options.h"

namespace weft {

OneStepRun::OneStepRun(const Source &source,
                       const CompileOptions &compileOptions,
                       const ExecutionOptions &options,
                       const Observer &observer)
    : compilation(
          std::make_unique<Compilation>(source, compileOptions, observer)),
      options(options), observer(observer) {}

OneStepRun::~OneStepRun() = default;

func::FuncOp OneStepRun::getEntry() const { return compilation->getEntry(); }

const ckks::Ports &OneStepRun::getPorts() const {
  return compilation->getPorts();
}

ArrayRef<bool> OneStepRun::getCalibratedInputs() const {
  return compilation->getCalibratedInputs();
}

Program OneStepRun::compile(
    ArrayRef<Tensors> inputs,
    function_ref<void(const rns::LoweredProgram &)> checkInputs) {
  sets = inputs;
  app = compilation->run({sets, checkInputs, options.check, options.testSeed});
  return app->program();
}

const rns::LoweredProgram &OneStepRun::getLowered() const {
  return AppState::of(*app).getLowered();
}

unsigned OneStepRun::getLevels() const { return compilation->getLevels(); }

/// The target `simulate` takes its results from the simulations that the
/// compilation has already run.
static Execution takeSimulations(const Compilation &compilation,
                                 const rt::Signature &signature,
                                 const Inspector &inspect) {
  Execution execution;
  execution.milliseconds = compilation.getSimulationMilliseconds();
  for (auto [set, simulation] : llvm::enumerate(compilation.getSimulations())) {
    execution.results.push_back(roundResults(signature, simulation.getNoisy()));
    for (auto [output, noisy] : llvm::enumerate(simulation.getNoisy()))
      inspect(set, output, noisy);
  }
  return execution;
}

Execution OneStepRun::execute() const {
  const rt::Signature &signature = getLowered().getSignature();
  std::optional<double> bits;
  auto inspect = [&](size_t instance, size_t output,
                     ArrayRef<Complex> unrounded) {
    if (options.check)
      bits = std::min(bits.value_or(INFINITY),
                      compilation->measureBits(instance, output, unrounded));
  };
  Target target = resolve(app->target());
  Execution execution =
      target == Target::Simulate
          ? takeSimulations(*compilation, signature, inspect)
          : weft::execute(*app, sets, options, observer, inspect);
  if (options.check)
    for (auto [instance, results] : llvm::enumerate(execution.results))
      for (auto [output, elements] : llvm::enumerate(results))
        compilation->check(instance, output, elements);
  execution.precisionBits = bits;
  execution.target = target;
  execution.peakHostBytes = getPeakHostBytes();
  return execution;
}

} // namespace weft
