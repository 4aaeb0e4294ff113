#include "Compilation.h"

#include "Options.h"
#include "weft/Compiler/Activity.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Dialect/CKKS/Transforms/Passes.h"
#include "weft/Pipelines/PassWatcher.h"
#include "weft/Pipelines/SourceProgram.h"
#include "weft/Target/Emit.h"
#include "weft/detail/ckks/Scheme.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>

namespace weft {

Compilation::Compilation(const Source &text, const CompileOptions &options,
                         const Observer &observer)
    : observer(observer), target(getRunTarget(options)),
      hasPlanTarget(options.planTarget.has_value()),
      source(std::make_unique<ParsedModule>(text, observer.onWarning)) {
  copyOptions(options, pipeline);
  source->require(markSecrets(source->get(), pipeline.entry, options.secret));
  if (options.publicArguments)
    source->require(markSecretsExcept(source->get(), pipeline.entry,
                                      *options.publicArguments));
  entry = source->require(findEntry(source->get(), pipeline.entry));
  describeArguments(options);
  ports = source->require(ckks::Ports::get(entry));
  for (const ckks::Port &port : ports.inputs)
    isCalibrated.push_back(!options.calibrate.empty() && !port.isPublic() &&
                           !entry.getArgAttr(port.first, kRangeAttr));
  if (!options.calibrate.empty())
    loadSamples(options.calibrate);
}

void Compilation::describeArguments(const CompileOptions &options) {
  if (options.ranges.empty() && options.columns.empty())
    return;
  SmallVector<ckks::Port, 0> inputs =
      source->require(ckks::Ports::get(entry)).inputs;
  for (auto [count, noun] : {std::pair(options.ranges.size(), "ranges"),
                             std::pair(options.columns.size(), "columns")})
    if (count != 0 && count != inputs.size())
      throw Error(llvm::formatv(
          "the program takes {0} argument(s), but there are {1} for {2}",
          inputs.size(), noun, count));

  Builder builder(entry);
  for (auto [index, range] : llvm::enumerate(options.ranges)) {
    if (!range)
      continue;
    ArrayAttr attr = Range{range->first, range->second}.toAttr(builder);
    if (!Range::fromAttr(attr))
      throw Error(llvm::formatv("the range of argument {0} must be two finite "
                                "numbers, low and high",
                                index));
    entry.setArgAttr(inputs[index].first, kRangeAttr, attr);
  }
  for (auto [input, names] : llvm::zip(inputs, options.columns))
    if (!names.empty())
      entry.setArgAttr(input.first, kColumnsAttr,
                       builder.getStrArrayAttr(
                           SmallVector<StringRef>(names.begin(), names.end())));
  // This checks the new attributes.
  source->require(findEntry(source->get(), entry.getName()));
}

void Compilation::loadSamples(ArrayRef<CompileOptions::Samples> samples) {
  std::vector<std::string> names;
  std::vector<std::optional<Slots>> inMemory(samples.size());
  for (auto [index, given] : llvm::enumerate(samples)) {
    const auto *path = std::get_if<std::filesystem::path>(&given);
    names.push_back(path ? path->string()
                         : "argument " + std::to_string(index));
    if (const auto *reals = std::get_if<std::vector<double>>(&given))
      inMemory[index].emplace(reals->begin(), reals->end());
    else if (const auto *complexes = std::get_if<Slots>(&given))
      inMemory[index] = *complexes;
  }
  source->require(weft::loadSamples(entry, names, inMemory));
}

LogicalResult Compilation::settlePrecision() {
  if (hasAgreement())
    return success();
  ModuleOp module = source->get();
  ckks::PlanAttr given = ckks::PlanAttr::lookup(module);
  hasGivenPlan = given != nullptr;
  pipeline.precision = given && !pipeline.precision.hasValue()
                           ? given.getPrecision()
                           : pipeline.precision.getValue();
  if (!given || pipeline.precision <= given.getPrecision())
    return success();
  // Only a simulation of known inputs can show that a plan gives more bits than
  // it states.
  if (known.sets.empty())
    return emitError(module.getLoc(), "the program's plan is for ")
           << given.getPrecision() << " bits of precision, not "
           << pipeline.precision.getValue();
  // Key switches get as much noise as the plan's precision allows, so the plan
  // must state the higher one.
  if (pipeline.precision <= ckks::kMaxPrecision)
    module->setAttr(
        ckks::PlanAttr::kAttrName,
        ckks::PlanAttr::get(given.getContext(), given.getLogN(),
                            given.getWord(), given.getSecurity(),
                            given.getPrimes(), given.getLevels(),
                            given.getValueBits(), given.getPlainBits(),
                            pipeline.precision, given.getBootstrap()));
  return success();
}

/// The largest difference between two results' elements.
static double getError(const rt::TensorSpec &spec, ArrayRef<Complex> got,
                       ArrayRef<Complex> wanted) {
  double worst = 0;
  for (auto [a, b] : llvm::zip_equal(got, wanted)) {
    double error = spec.isComplex ? std::abs(a - b) : std::abs((a - b).real());
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

/// The bits to which the worst element of a result is right.
static double getBits(const rt::TensorSpec &spec, ArrayRef<Complex> got,
                      ArrayRef<Complex> wanted) {
  double error = getError(spec, got, wanted) / rt::errorUnit(spec, wanted);
  return std::isnan(error) ? -INFINITY : -std::log2(std::max(error, 0x1p-53));
}

/// The same, as they count towards `precision`. Rounding adds to an integer's.
static double getBits(const rt::TensorSpec &spec, ArrayRef<Complex> got,
                      ArrayRef<Complex> wanted, unsigned precision) {
  return getBits(spec, got, wanted) +
         (spec.finish == rt::Finish::Round
              ? std::log2(2 * ckks::getUnitOfIntegers(precision))
              : 0);
}

LogicalResult Compilation::computeReferenceResults() {
  for (const Tensors &inputs : known.sets.drop_front(referenceResults.size())) {
    FailureOr<Tensors> results =
        evaluateSource(entry, inputs, pipeline.getConversionOptions());
    if (failed(results))
      return failure();
    referenceResults.push_back(std::move(*results));
  }
  return success();
}

unsigned Compilation::findPrecisionWithinReach() {
  ScopedDiagnosticHandler silence(entry.getContext(), [](Diagnostic &) {});
  unsigned asked = pipeline.precision;
  auto lower = llvm::seq(1U, asked);
  auto compiles = [&](unsigned bits) {
    pipeline.precision = bits;
    OwningOpRef<ModuleOp> module = source->get().clone();
    auto passes = PassManager::on<ModuleOp>(entry.getContext());
    buildCKKSPipeline(passes, pipeline);
    watchPasses(passes, observer.onPass);
    return succeeded(passes.run(*module));
  };
  unsigned reach = llvm::partition_point(lower, compiles) - lower.begin();
  pipeline.precision = asked;
  return reach;
}

LogicalResult Compilation::lower() {
  Activity activity(observer, "Compiling");
  layers = nullptr;
  layerReport = {};
  auto onLayers = [&](func::FuncOp function) {
    layers = function.clone();
    layerReport.readLayers(function);
  };
  auto runPasses = [&](auto &build, auto... hooks) {
    auto passes = PassManager::on<ModuleOp>(lowered->getContext());
    build(passes, pipeline, hooks...);
    watchPasses(passes, observer.onPass);
    return passes.run(*lowered);
  };
  lowered = source->get().clone();
  std::optional<Diagnostic> refusal;
  {
    ScopedDiagnosticHandler hold(entry.getContext(), [&](Diagnostic &each) {
      if (ckks::asksForShallowerPolynomials(each))
        refusal = std::move(each);
      return success(refusal.has_value());
    });
    if (failed(runPasses(buildCKKSPipeline, onLayers)) && !refusal)
      return failure();
  }
  if (refusal) {
    if (unsigned reach = findPrecisionWithinReach())
      *refusal << "; --precision=" << reach << " is within reach";
    entry.getContext()->getDiagEngine().emit(std::move(*refusal));
    return failure();
  }
  managed = lowered->clone();
  layerReport.readLevels(*lowered);
  if (failed(runPasses(buildRNSPipeline)))
    return failure();
  program = rns::LoweredProgram::get(*lowered);
  return program;
}

LogicalResult Compilation::simulateKnownSets() {
  if (known.check)
    known.check(*program);
  model = ckks::modelPlan(ckks::PlanAttr::lookup(*managed));
  model.seed = known.testSeed.value_or(0);
  simulations.clear();
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
  for (const Tensors &inputs : known.sets) {
    FailureOr<ckks::Simulation> simulation =
        ckks::simulate(getOnlyFunction(*managed), inputs, model);
    if (failed(simulation))
      return failure();
    simulations.push_back(std::move(*simulation));
  }
  milliseconds =
      std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  return success();
}

LogicalResult Compilation::checkApproximation(size_t set) {
  func::FuncOp function = getOnlyFunction(*managed);
  if (!function->hasAttr(ckks::kApproximatedAttr))
    return success();
  if (failed(computeReferenceResults()))
    return failure();
  bool isRight = !simulations[set].metTie;
  FailureOr<ckks::Ports> ports = ckks::Ports::get(function);
  for (auto [port, exact, wanted] :
       llvm::zip_equal(ports->outputs, simulations[set].getExact(),
                       referenceResults[set])) {
    rt::TensorSpec spec = port.getSpec();
    isRight &=
        getBits(spec, exact, wanted, pipeline.precision) >=
            pipeline.precision + 1 ||
        (port.errors.fixedDegrees != 0 &&
         getError(spec, exact, wanted) <= port.errors.total - port.errors.grid);
  }
  return isRight ? success() : refiner.refine(entry, known.sets[set], pipeline);
}

LogicalResult Compilation::askForBits(size_t set, double bits,
                                      unsigned &extra) {
  unsigned planned =
      pipeline.precision + pipeline.extraBits + pipeline.extraNoiseBits;
  if (hasGivenPlan || !(planned + bits <= ckks::kMaxPrecision))
    return emitError(
               findNoisiest(getOnlyFunction(*managed), known.sets[set], model),
               "on these inputs the results would not have ")
           << pipeline.precision.getValue()
           << " bits of precision, and most is lost here; "
           << (hasGivenPlan ? "widen the plan's scales"
                            : "narrow the ranges with he.range");
  extra += static_cast<unsigned>(std::ceil(bits));
  return success();
}

LogicalResult Compilation::checkPlannedError(size_t set) {
  const rt::Signature &signature = program->getSignature();
  // More bits do not help a polynomial of a fixed degree, so its results are
  // left for decryption to refuse.
  if (signature.askedPrecision != 0)
    return success();
  for (auto [output, exact] : llvm::enumerate(simulations[set].getExact())) {
    const rt::ValueSpec &spec = signature.outputs[output];
    if (spec.finish == rt::Finish::Round)
      continue;
    double unit = std::max(rt::errorUnit(spec, {}),
                           rt::errorUnit(spec, exact) - 2 * spec.error);
    if (double missing = std::log2(spec.error / unit) + signature.precision;
        missing > 0)
      return askForBits(set, missing, pipeline.extraBits);
  }
  return success();
}

LogicalResult Compilation::checkNoise(size_t set) {
  double bits = INFINITY;
  for (auto [spec, noisy, exact] : llvm::zip_equal(
           program->getSignature().outputs, simulations[set].getNoisy(),
           simulations[set].getExact()))
    bits = std::min(bits, getBits(spec, noisy, exact, pipeline.precision));
  // Two spare bits cover the rounding of results, and real noise that exceeds
  // the simulated noise.
  if (bits >= pipeline.precision + 2)
    return success();
  return askForBits(set, pipeline.precision + 3 - bits,
                    pipeline.extraNoiseBits);
}

LogicalResult Compilation::compileUntilPrecise() {
  auto getExtra = [&] {
    return std::pair(pipeline.extraBits, pipeline.extraNoiseBits);
  };
  for (;;) {
    {
      RepeatedWarnings silence(entry.getContext(), /*isRepeat=*/bool(lowered));
      ScopedDiagnosticHandler explainer(entry.getContext(),
                                        [&](Diagnostic &diagnostic) {
                                          refiner.explain(diagnostic);
                                          return failure();
                                        });
      if (failed(lower()) || failed(simulateKnownSets()))
        return failure();
    }
    // An agreement is a share of all inputs, so no single one can miss it.
    if (hasAgreement())
      return success();
    auto compiled = getExtra();
    for (size_t set = 0; set < simulations.size(); ++set)
      for (auto check :
           {&Compilation::checkApproximation, &Compilation::checkPlannedError,
            &Compilation::checkNoise})
        if (getExtra() == compiled && failed((this->*check)(set)))
          return failure();
    if (getExtra() == compiled)
      return success();
  }
}

LogicalResult Compilation::checkDeployable() {
  const rt::Signature &signature = program->getSignature();
  for (auto [output, spec] : llvm::enumerate(signature.outputs))
    if (!rt::meetsPrecision(signature, output,
                            Slots{{spec.low, spec.isComplex ? spec.low : 0},
                                  {spec.high, spec.isComplex ? spec.high : 0}}))
      return emitError(program->getFunction().getLoc(), "the error of result ")
             << output << " may reach " << spec.error
             << ", so no input would give it " << signature.precision
             << " bits of precision; "
             << (signature.askedPrecision != 0
                     ? "raise the fixed degree"
                     : "widen the plan's scales, or lower --precision");
  if (target == Target::Reference || target == Target::Simulate)
    return success();
  return emitProgram(*lowered, target, "");
}

App Compilation::run(const KnownInputs &inputs) {
  known = inputs;
  if (known.testSeed && !hasPlanTarget) {
    pipeline.target = getName(Target::Avx2).str();
    pipeline.kernelTarget = target;
  }
  source->require(settlePrecision());
  source->require(compileUntilPrecise());
  if (known.sets.empty())
    source->require(checkDeployable());
  if (known.keepsReferenceResults)
    source->require(computeReferenceResults());

  source->onWarning = nullptr;
  source->replace(std::move(lowered));
  auto state = std::make_shared<AppState>(std::move(source), *program,
                                          program->getSignature(),
                                          getName(target).str());
  state->layerReport = std::move(layerReport);
  state->simulator =
      std::make_unique<AppSimulator>(std::move(managed), std::move(layers));
  return AppState::wrap(std::move(state));
}

void Compilation::check(size_t instance, size_t output,
                        ArrayRef<Complex> elements) const {
  const rt::Signature &signature = program->getSignature();
  rt::ValueSpec spec = signature.outputs[output];
  Slots wanted = rt::finishResult(
      spec, referenceResults[instance % referenceResults.size()][output]);
  // From here on, all is about the finished result.
  spec.error /= rt::getUnitBefore(std::exchange(spec.finish, rt::Finish::None));
  if (double bits = getBits(spec, elements, wanted);
      !hasAgreement() && bits < signature.precision)
    throw Error(llvm::formatv(
        "--check failed: result {0} has {1:F1} bits of precision, not {2}",
        output, bits, signature.precision));
  if (double error = getError(spec, elements, wanted);
      hasAgreement() && error > spec.error)
    throw Error(llvm::formatv(
        "--check failed: result {0} is off by {1}, and its bound is {2}",
        output, error, spec.error));
}

double Compilation::measureBits(size_t instance, size_t output,
                                ArrayRef<Complex> elements) const {
  return getBits(program->getSignature().outputs[output], elements,
                 referenceResults[instance % referenceResults.size()][output]);
}

} // namespace weft
