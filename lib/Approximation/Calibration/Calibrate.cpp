// Calibration: promises the ranges that hidden values reach on sample inputs.

#include "Observed.h"
#include "weft/Analysis/SlotSelection.h"
#include "weft/Approximation/Approximation.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Dialect/CKKS/IR/Samples.h"
#include "weft/Interpreter/Simulator.h"
#include "weft/Support/Loops.h"
#include "weft/contract/Security.h"
#include "llvm/ADT/MapVector.h"

namespace weft {

using namespace approx;
using namespace ckks;

/// How many samples stay with the function, for later passes to simulate.
constexpr size_t kKeptSamples = 32;
/// The same, if a sample has at most `kFewElements`.
constexpr size_t kKeptSmallSamples = 256;
constexpr size_t kFewElements = 256;

/// The values to calibrate: the factors of products, whose ranges set the
/// scales, and the values that are returned or carried by a loop, whose ranges
/// may grow with each iteration.
static llvm::MapVector<Value, ObservedRange> findWatched(func::FuncOp function,
                                                         const Trace &trace) {
  llvm::MapVector<Value, ObservedRange> watched;
  auto watch = [&](Value value) {
    if (computesCiphertext(value.getDefiningOp()))
      watched.try_emplace(value);
  };
  for (const Trace::Step &step : trace.steps)
    if (step.getOp() && getScaleRule(step.getOp()) == ScaleRule::Product)
      for (Trace::Id operand : step.operands) {
        Value factor = trace.steps[operand].value;
        if (llvm::is_contained(function.getArguments(), factor))
          watched.try_emplace(factor);
        watch(factor);
      }
  function.walk([&](Block *block) {
    llvm::for_each(block->getTerminator()->getOperands(), watch);
  });
  return watched;
}

/// The values between a sort's comparisons and its result. They count ties,
/// which the samples need not have, so their ranges are not calibrated.
static DenseSet<Value> findInsideOfSorts(const Trace &trace) {
  DenseSet<Value> inside;
  for (const Trace::Step &step : trace.steps) {
    auto map = dyn_cast_if_present<MapOp>(step.getOp());
    auto promise = dyn_cast_if_present<PromiseOp>(step.getOp());
    if ((map && map.getBlur() == Blur::Result) ||
        (promise && promise.getUntied()))
      continue;
    if ((map && isBlurred(map)) ||
        llvm::any_of(step.operands, [&](Trace::Id operand) {
          return inside.contains(trace.steps[operand].value);
        }))
      inside.insert(step.value);
  }
  return inside;
}

static PromiseOp promise(OpBuilder &builder, Location loc, Value x,
                         Interval seen, Interval padded, ArrayRef<bool> used) {
  PromiseOp op = createPromise(builder, loc, x, {seen.low, seen.high}, used);
  op.setCalibrated(true);
  op.setTrusted(ArrayRef<double>{padded.low, padded.high});
  return op;
}

/// Narrows the range of an argument that is a factor of a product, if its
/// `he.range` is more than twice as large as its samples need. A large factor
/// would amplify the other factor's error.
static void narrowFactor(func::FuncOp function, BlockArgument argument,
                         const ObservedRange &observed, size_t repeats) {
  Interval seen = observed.getRange();
  Interval padded =
      hideExtremes(seen, seen + observed.getMargins(kArgumentMargin, repeats));
  std::optional<Range> own =
      Range::fromAttr(function.getArgAttr(argument.getArgNumber(), kRangeAttr));
  if (!own || padded.width() == 0 || own->bound() <= 2 * padded.bound() ||
      llvm::any_of(argument.getUsers(), llvm::IsaPred<MapOp>))
    return;
  auto builder = OpBuilder::atBlockBegin(argument.getOwner());
  PromiseOp op =
      promise(builder, argument.getLoc(), argument, seen, padded,
              SmallVector<bool>(getCiphertextType(argument).getSlots(), true));
  argument.replaceAllUsesExcept(op, op);
}

/// Keeps only the samples at the first positions of `order`.
static void keepSamples(func::FuncOp function, ArrayRef<Port> inputs,
                        const Samples &samples, ArrayRef<size_t> order) {
  size_t elements =
      llvm::sum_of(llvm::map_range(inputs, std::mem_fn(&Port::size)));
  size_t kept = elements <= kFewElements ? kKeptSmallSamples : kKeptSamples;
  samples.select(order.take_front(kept)).store(function);
}

LogicalResult calibrate(func::FuncOp function) {
  if (!function->hasAttr(Samples::kAttrName))
    return success();
  FailureOr<Trace> trace = Trace::compute(function);
  if (failed(trace))
    return failure();
  Samples samples = Samples::load(function, trace->ports.inputs);
  // A function that was calibrated as layers has its samples in order.
  if (llvm::any_of(function.getOps<PromiseOp>(),
                   [](PromiseOp op) { return op.getCalibrated(); })) {
    keepSamples(function, trace->ports.inputs, samples,
                llvm::to_vector(llvm::seq(samples.size())));
    return success();
  }

  llvm::MapVector<Value, ObservedRange> values = findWatched(function, *trace);
  llvm::MapVector<MapOp, ObservedRange> operands;
  size_t sample = 0;
  auto observe = [&](Value value, ArrayRef<SimulatedSlot> slots) {
    if (auto *found = values.find(value); found != values.end())
      for (const SimulatedSlot &slot : slots)
        found->second.add(sample, slot.exact);
  };
  auto applyMap = [&](MapOp op, MutableArrayRef<SimulatedSlot> slots) {
    ObservedRange &observed = operands[op];
    for (const SimulatedSlot &slot : slots)
      observed.add(sample, slot.exact.real());
    applyExactly(op, slots);
  };
  SimulationOptions options{rt::kMaxLogN, {}};
  options.observe = observe;
  options.applyMap = applyMap;
  SlotSelection everySlot = SlotSelection::all(*trace);
  for (; sample < samples.size(); ++sample) {
    SmallVector<Slots> inputs = samples[sample];
    for (auto [port, elements] : llvm::zip_equal(trace->ports.inputs, inputs))
      for (Value part : function.getArguments().slice(port.first, port.parts))
        if (auto *found = values.find(part); found != values.end()) {
          // Unused slots hold zero.
          found->second.add(sample, 0.0);
          for (Complex element : elements)
            found->second.add(sample, element);
        }
    if (failed(simulate(function, *trace, everySlot, inputs, options)))
      return failure();
  }

  DenseSet<Value> inSorts = findInsideOfSorts(*trace);
  values.remove_if([&](auto &entry) { return inSorts.contains(entry.first); });
  operands.remove_if([&](auto &entry) {
    return inSorts.contains(entry.first.getInput()) &&
           entry.first.getBlur() != Blur::Result;
  });

  OpBuilder builder(function);
  size_t repeats = countRepeatsOfRows(function, samples);
  SmallVector<size_t> outliers, smallest;
  for (auto &[value, observed] : values) {
    if (std::optional<size_t> outlier = observed.findOutlier())
      outliers.push_back(*outlier);
    if (llvm::any_of(value.getUsers(), llvm::IsaPred<func::ReturnOp>))
      smallest.push_back(observed.findSmallest());
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      narrowFactor(function, argument, observed, repeats);
      continue;
    }
    Interval margins = observed.getMargins(kHiddenMargin, repeats);
    if (margins.width() == 0)
      continue;
    builder.setInsertionPointAfterValue(value);
    PromiseOp op =
        promise(builder, value.getLoc(), value, observed.getRange(),
                observed.getRange() + margins,
                SmallVector<bool>(getCiphertextType(value).getSlots(), true));
    value.replaceAllUsesExcept(op, op);
  }
  for (auto &[op, observed] : operands) {
    bool isArgument =
        llvm::is_contained(function.getArguments(), op.getInput());
    Interval margins = observed.getMargins(
        isArgument ? kArgumentMargin : kHiddenMargin, repeats);
    if (margins.width() == 0)
      continue;
    Interval seen = observed.getRange();
    builder.setInsertionPoint(op);
    op.getInputMutable().assign(promise(
        builder, op.getLoc(), op.getInput(), seen,
        padOperand(RealFunction(op).getFormula(), seen, margins, isArgument),
        op.getUsed()));
  }
  keepSamples(function, trace->ports.inputs, samples,
              orderSamples(outliers, smallest, samples.size()));
  return success();
}

} // namespace weft
