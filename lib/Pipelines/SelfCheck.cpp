// Compares a compiled `ckks` program with its source, in the clear.

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "weft/Analysis/Trace.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Interpreter/Draws.h"
#include "weft/Interpreter/Simulator.h"
#include "weft/Pipelines/SourceProgram.h"
#include "weft/Support/FilesRead.h"
#include "weft/contract/Security.h"
#include "weft/detail/ckks/Scheme.h"
#include "llvm/Support/FormatVariadic.h"

namespace weft {

using namespace ckks;

namespace {

struct Mismatch {
  size_t result;
  size_t element;
  Complex compiled;
  Complex source;
};

/// Whether some operand lies at a discontinuity of the map's function, as 0
/// does for `sign`: a relative change of `blur` changes the result by much.
bool isAtJump(MapOp op, ArrayRef<SimulatedSlot> operands, double blur) {
  RealFunction function(op);
  for (const SimulatedSlot &operand : operands) {
    double x = operand.exact.real();
    double step = blur * std::max(std::abs(x), 1.0);
    if (std::max(std::abs(function(x - step) - function(x)),
                 std::abs(function(x + step) - function(x))) >
        0x1p-20 * std::max(std::abs(function(x)), 1.0))
      return true;
  }
  return false;
}

/// These elements of each port's tensor. A one-hot input stays whole.
SmallVector<Slots> select(ArrayRef<Port> ports, ArrayRef<Slots> tensors,
                          ArrayRef<SlotSelection::Elements> elements) {
  SmallVector<Slots> selected;
  for (auto [port, tensor, indices] :
       llvm::zip_equal(ports, tensors, elements)) {
    if (port.isOneHot()) {
      selected.push_back(tensor);
      continue;
    }
    Slots &own = selected.emplace_back();
    for (uint32_t index : indices)
      own.push_back(tensor[index]);
  }
  return selected;
}

class Checker {
public:
  Checker(func::FuncOp source, func::FuncOp compiled, const Trace &trace,
          ConvertTensorToCKKSOptions options)
      : source(source), compiled(compiled), trace(trace), ports(trace.ports),
        sample(SlotSelection::sample(trace)), options(std::move(options)) {}

  /// Compares the two programs on a few inputs. An input on which either cannot
  /// be evaluated is skipped.
  std::optional<Mismatch> run() {
    ScopedDiagnosticHandler silence(source.getContext(), [](Diagnostic &) {});
    for (const SmallVector<Slots> &inputs : chooseInputs()) {
      FailureOr<SmallVector<Slots>> truths =
          evaluateSource(source, inputs, options);
      if (failed(truths))
        continue;
      FailureOr<SmallVector<Slots>> results = evaluateCompiled(inputs);
      if (failed(results))
        continue;
      if (std::optional<Mismatch> mismatch = compare(*results, *truths);
          mismatch && isWellConditioned(inputs, *mismatch) &&
          (getEpsilon() == 0 ||
           succeeded(evaluateExactly(inputs, 16 * getEpsilon()))))
        return mismatch;
    }
    return std::nullopt;
  }

private:
  /// A program that is large enough to be sampled uses each weight many times,
  /// so one set of inputs will do.
  std::vector<SmallVector<Slots>> chooseInputs() const {
    Samples samples = Samples::load(compiled, ports.inputs);
    SlotSelection everySlot = SlotSelection::all(trace);
    InputDrawer drawer(ports.inputs, everySlot);
    std::vector<SmallVector<Slots>> sets;
    sets.push_back(samples.size() != 0 ? samples[0]
                                       : drawer.draw(Draw::Uniform));
    if (!sample.isPartial())
      sets.push_back(samples.size() != 0 ? samples[samples.size() - 1]
                                         : drawer.draw(Draw::Sparse));
    return sets;
  }

  /// The sampled outputs of the compiled program, without noise. Its
  /// polynomials are right only on inputs that keep the promised ranges and
  /// meet no tie. For other inputs, the source is converted again with exact
  /// functions and that is simulated, which still checks the packing.
  FailureOr<SmallVector<Slots>> evaluateCompiled(ArrayRef<Slots> inputs) {
    SimulationOptions model{rt::kMaxLogN, {}};
    model.onBrokenPromise = OnBrokenPromise::Ignore;
    FailureOr<Simulation> run =
        simulate(compiled, trace, sample,
                 select(ports.inputs, inputs, sample.inputs), model);
    if (failed(run))
      return failure();
    if (!compiled->hasAttr(kApproximatedAttr) ||
        (run->keptPromises && !run->metTie && options.guard))
      return run->getExact();

    FailureOr<Simulation> exact = evaluateExactly(inputs, 0x1p-44);
    if (failed(exact))
      return failure();
    // A broken promise may leave no result, as where a mask hides a whole row.
    if (!exact->keptPromises &&
        llvm::any_of(exact->getExact(), [](const Slots &result) {
          return llvm::any_of(result,
                              [](Complex z) { return std::isnan(z.real()); });
        }))
      return failure();
    // A promise that only the compiled program breaks is the compiler's fault.
    // The exception is a user's `ckks.polynomial`, whose interval becomes a
    // promise only in the compiled program.
    bool isExcused =
        run->keptPromises || run->metTie || !exact->keptPromises ||
        converted->walk([](PolynomialOp) { return WalkResult::interrupt(); })
            .wasInterrupted();
    return isExcused ? select(ports.outputs, exact->getExact(), sample.outputs)
                     : run->getExact();
  }

  /// Simulates the source's conversion with exact functions. Fails if an
  /// operand is within `blur` of a jump. Its last digits then decide the
  /// result, so a difference would prove nothing.
  FailureOr<Simulation> evaluateExactly(ArrayRef<Slots> inputs, double blur) {
    if (!converted) {
      adoptRanges();
      converted = convertExactly(source, options);
    }
    if (!converted)
      return failure();
    bool metTie = false;
    auto applyMap = [&](MapOp op, MutableArrayRef<SimulatedSlot> slots) {
      metTie |= isAtJump(op, slots, blur);
      applyExactly(op, slots);
    };
    SimulationOptions model{rt::kMaxLogN, {}};
    model.onBrokenPromise = OnBrokenPromise::Ignore;
    model.applyMap = applyMap;
    FailureOr<Simulation> run =
        simulate(getOnlyFunction(*converted), inputs, model);
    return metTie ? FailureOr<Simulation>() : std::move(run);
  }

  /// The rounding error of a narrow type whose thresholds count as multiples of
  /// a resolution, or 0.
  double getEpsilon() const {
    auto epsilon = compiled->getAttrOfType<FloatAttr>(kEpsilonAttr);
    return epsilon ? epsilon.getValueAsDouble() : 0;
  }

  /// Copies the arguments' ranges from the compiled program to the source,
  /// which has none if they came from calibration.
  void adoptRanges() {
    FailureOr<Ports> own = Ports::get(source);
    for (auto [port, known] : llvm::zip(own->inputs, ports.inputs))
      if (!port.isPublic() && !port.isOneHot()) {
        rt::TensorSpec given = known.getGivenSpec();
        source.setArgAttr(port.first, kRangeAttr,
                          Range{given.low, given.high}.toAttr(Builder(source)));
      }
  }

  std::optional<Mismatch> compare(ArrayRef<Slots> results,
                                  ArrayRef<Slots> truths) const {
    for (auto [index, port, result, truth] :
         llvm::enumerate(ports.outputs, results, truths)) {
      double planned = port.errors.total + port.errors.polynomials +
                       port.errors.fixedDegrees;
      double tolerance =
          std::max(4 * planned, 0x1p-36 * rt::errorUnit(port.getSpec(), truth));
      for (auto [element, a] : llvm::zip_equal(sample.outputs[index], result))
        if (Complex b = truth[element];
            std::isfinite(std::abs(b)) && !(std::abs(a - b) <= tolerance))
          return Mismatch{index, element, a, b};
    }
    return std::nullopt;
  }

  /// Whether a change in the inputs' last digits moves the source's result far
  /// less than the mismatch. If not, the mismatch may come from rounding in
  /// another order of sums, and is no sign of a compiler bug.
  bool isWellConditioned(ArrayRef<Slots> inputs, const Mismatch &mismatch) {
    double nudge = getEpsilon() != 0 ? 16 * getEpsilon() : 0x1p-40;
    for (double side : {-1, 1}) {
      SmallVector<Slots> moved(inputs);
      unsigned count = 0;
      for (auto [input, port] : llvm::zip_equal(moved, ports.inputs))
        for (Complex &element : input)
          element +=
              side * nudge * port.range.bound() * (2 + std::cos(count++));
      FailureOr<SmallVector<Slots>> truths =
          evaluateSource(source, moved, options);
      if (failed(truths) ||
          !(16 * std::abs((*truths)[mismatch.result][mismatch.element] -
                          mismatch.source) <
            std::min(0x1p1000, std::abs(mismatch.compiled - mismatch.source))))
        return false;
    }
    return true;
  }

  func::FuncOp source;
  func::FuncOp compiled;
  const Trace &trace;
  const Ports &ports;
  /// The slots of the compiled program that are simulated.
  SlotSelection sample;
  ConvertTensorToCKKSOptions options;
  OwningOpRef<ModuleOp> converted;
};

using KeptSource = std::shared_ptr<OwningOpRef<ModuleOp>>;

/// Copies the module before any pass changes it, for `SelfCheckPass`.
struct KeepSourcePass : PassWrapper<KeepSourcePass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(KeepSourcePass)

  explicit KeepSourcePass(KeptSource kept) : kept(std::move(kept)) {}

  void runOnOperation() override {
    *kept = getOperation().clone();
    markAllAnalysesPreserved();
  }

  KeptSource kept;
};

struct SelfCheckPass : PassWrapper<SelfCheckPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SelfCheckPass)

  SelfCheckPass() = default;
  SelfCheckPass(const SelfCheckPass &other)
      : PassWrapper(other), kept(other.kept), conversion(other.conversion) {}

  StringRef getArgument() const override { return "he-self-check"; }
  StringRef getDescription() const override {
    return "Check in the clear that a ckks program computes what its source "
           "does";
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (failed(check(getOperation())))
      signalPassFailure();
  }

  LogicalResult check(ModuleOp module) {
    if (!kept && path.empty())
      return emitError(module.getLoc(), "--he-self-check needs source=FILE");
    if (!llvm::hasSingleElement(module.getOps<func::FuncOp>()))
      return emitError(module.getLoc(),
                       "expected one function; run --he-prepare");
    func::FuncOp compiled = getOnlyFunction(module);
    if (!kept)
      noteFileRead(path);
    OwningOpRef<ModuleOp> source =
        kept ? std::move(*kept)
             : parseSourceFile<ModuleOp>(path, &getContext());
    RepeatedWarnings silence(&getContext(), /*isRepeat=*/true);
    if (!source)
      return failure();
    FailureOr<func::FuncOp> entry = findEntry(*source, entryName);
    if (failed(entry))
      return failure();
    FailureOr<Trace> trace = Trace::compute(compiled);
    if (failed(trace))
      return failure();
    FailureOr<Ports> own = Ports::get(*entry);
    auto haveOneSize = [](const Port &a, const Port &b) {
      return a.getGivenSize() == b.getGivenSize();
    };
    if (!llvm::equal(own->inputs, trace->ports.inputs, haveOneSize) ||
        !llvm::equal(own->outputs, trace->ports.outputs, haveOneSize))
      return emitError(compiled.getLoc(),
                       "the compiled program and its source differ in their "
                       "arguments or results");

    std::optional<Mismatch> mismatch =
        Checker(*entry, compiled, *trace, conversion).run();
    if (!mismatch)
      return success();
    return emitError(compiled.getLoc())
           << llvm::formatv("internal error: on a test input, element {0} of "
                            "result {1} is {2:E6} "
                            "in the compiled program, but {3:E6} in its source",
                            mismatch->element, mismatch->result,
                            mismatch->compiled.real(), mismatch->source.real());
  }

  Option<std::string> path{*this, "source",
                           llvm::cl::desc("The file of the source program")};
  Option<std::string> entryName{
      *this, "entry", llvm::cl::desc("The function that was compiled")};
  KeptSource kept;
  ConvertTensorToCKKSOptions conversion;
};

} // namespace

SelfCheck::SelfCheck(StringRef entry,
                     const ConvertTensorToCKKSOptions &options) {
  auto pass = std::make_unique<SelfCheckPass>();
  pass->kept = std::make_shared<OwningOpRef<ModuleOp>>();
  pass->entryName = entry.str();
  pass->conversion = options;
  keep = std::make_unique<KeepSourcePass>(pass->kept);
  check = std::move(pass);
}

void registerSelfCheckPass() { PassRegistration<SelfCheckPass>(); }

} // namespace weft
