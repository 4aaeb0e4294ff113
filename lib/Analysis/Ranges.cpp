#include "weft/Analysis/Ranges.h"

#include "weft/Analysis/PublicRanges.h"
#include "weft/Analysis/Relations.h"
#include "weft/Analysis/SlotEvaluator.h"

#include <cmath>
#include <deque>
#include <numbers>

namespace weft::ckks {
namespace {

/// The largest magnitude of a value. A product of three such, with their
/// scales, still fits a double.
constexpr double kMaxMagnitude = 1e90;

/// One term of a `WeightedSum`, and a bound on the sum up to it.
struct TermBound {
  Trace::Id product;
  Trace::Id partialSum;
  double ofPartialSum = 0;
};

} // namespace

/// A term is first bounded by its largest weight times its largest input. That
/// is far too much if large weights meet only small slots, as when a matrix
/// scales a table's columns. The sums before and after the term then show it.
static void boundTerms(const Trace &trace, const std::deque<TermBound> &terms,
                       MutableArrayRef<double> magnitudes) {
  constexpr double kLeastGain = 16;
  for (auto [product, partialSum, after] : terms) {
    double before = 0;
    if (partialSum != product)
      for (Trace::Id operand : trace.steps[partialSum].operands)
        before += operand == product ? 0 : magnitudes[operand];
    if (kLeastGain * (before + after) < magnitudes[product])
      magnitudes[product] = before + after;
  }
}

static double boundOf(ArrayRef<Box> slots) {
  Box hull;
  for (const Box &slot : slots)
    hull = {hull.real.hull(slot.real), hull.imag.hull(slot.imag)};
  return std::hypot(hull.real.bound(), hull.imag.bound());
}

static LogicalResult applyPromise(PromiseOp op, const SlotSubset *subset,
                                  MutableArrayRef<Box> slots,
                                  bool isToTheLetter) {
  Range range = *Range::fromAttr(op.getRange());
  double tolerance = getPromiseTolerance(op);
  Range trusted = isToTheLetter ? range : getTrustedRange(op);
  for (auto [i, slot] : llvm::enumerate(slots)) {
    if (!isUsed(op, getSlot(subset, i)))
      continue;
    if (slot.real.low > range.high + tolerance ||
        slot.real.high < range.low - tolerance)
      return emitError(op.getLoc(), "the promised range cannot hold: an "
                                    "element always lies in [")
             << slot.real.low << ", " << slot.real.high << "]";
    slot = {slot.real.clamp(trusted),
            slot.isReal() || op.getReal()
                ? Interval()
                : slot.imag.clamp({std::min(trusted.low, 0.0),
                                   std::max(trusted.high, 0.0)})};
  }
  return success();
}

/// The range of a polynomial over its interval. It is sampled, since interval
/// arithmetic on a Chebyshev series is far too loose.
static Interval getImage(PolynomialOp op) {
  Range interval = *Range::fromAttr(op.getInterval());
  size_t count = 32 * op.getCoefficients().size();
  Interval image = {INFINITY, -INFINITY};
  for (size_t i = 0; i <= count; ++i) {
    double x = std::lerp(interval.low, interval.high,
                         (1 + std::cos(std::numbers::pi * i / count)) / 2);
    double y = evaluatePolynomial(op.getCoefficients(), interval, x);
    image = image.hull({y, y});
  }
  // Between samples this close together, the polynomial exceeds them by less
  // than this.
  double rise = image.width() / 1024;
  return image + Interval{-rise, rise};
}

static Ranges::Output describeOutput(ArrayRef<Box> elements) {
  bool isComplex = !llvm::all_of(elements, std::mem_fn(&Box::isReal));
  Interval hull = elements.front().real;
  for (const Box &box : elements)
    hull = hull.hull(box.real).hull(isComplex ? box.imag : box.real);
  return {{hull.low, hull.high}, isComplex};
}

static InFlightDiagnostic refuseTiny(Value value) {
  return emitError(value.getLoc(),
                   "the range of this value shrinks below 1e-90; scale the "
                   "program's constants or inputs up");
}

/// A bound on the factor by which `step` multiplies an error in one of its
/// operands. It is infinite for an operation that does not tell.
double Ranges::getGain(const Trace::Step &step, unsigned operand) const {
  auto op = dyn_cast<NoiseOpInterface>(step.getOp());
  if (!op)
    return INFINITY;
  if (getScaleRule(op) == ScaleRule::Product)
    return op.getErrorGain() *
           std::max(magnitudes[step.operands[1 - operand]], 1 / kMaxMagnitude);
  if (getScaleRule(op) != ScaleRule::PlainProduct)
    return op.getErrorGain();
  double largest = 0;
  for (Complex factor : getConstantSlots(step.plain).value_or(Slots()))
    largest = std::max(largest, std::abs(factor));
  for (uint32_t number : getUsedPublicSteps(step.plain))
    largest = std::max({largest, -publics[number].low, publics[number].high});
  return op.getErrorGain() * largest;
}

LogicalResult Ranges::checkVanishing(const Trace &trace) const {
  // For each step, the factor by which an error in it can reach the results,
  // relative to their units.
  std::vector<double> weights(trace.steps.size());
  for (auto [port, output] : llvm::zip_equal(trace.ports.outputs, outputs)) {
    double bound =
        std::max(std::abs(output.range.low), std::abs(output.range.high));
    for (Trace::Id id : ArrayRef(trace.results).slice(port.first, port.parts))
      weights[id] += 1 / std::min(bound, 1.0);
  }
  for (Trace::Id id = weights.size(); id-- > 0;) {
    const Trace::Step &step = trace.steps[id];
    if (vanishes(id) && !(weights[id] / kMaxMagnitude < 0x1p-80))
      return refuseTiny(step.value);
    if (weights[id] == 0)
      continue;
    for (auto [index, operand] : llvm::enumerate(step.operands))
      weights[operand] += weights[id] * getGain(step, index);
  }
  return success();
}

void Ranges::annotateResults(func::FuncOp function, const Ports &ports) const {
  Builder builder(function);
  for (auto [port, output] : llvm::zip_equal(ports.outputs, outputs)) {
    Range range = output.range.roundOutwards();
    // A result's precision is relative to its range. Keep the range at least as
    // wide as the one that the polynomials were fitted for.
    if (double unit = std::min(port.errors.unit, 1.0);
        range.bound() < unit && range.bound() != 0)
      range = range.high > -range.low ? Range{range.low, unit}
                                      : Range{-unit, range.high};
    function.setResultAttr(port.first, kRangeAttr, range.toAttr(builder));
    if (output.isComplex)
      function.setResultAttr(port.first, kComplexAttr, builder.getUnitAttr());
  }
}

FailureOr<Ranges> Ranges::compute(func::FuncOp function, const Trace &trace,
                                  MapRule applyMap, PromiseObserver observe) {
  return compute(function, trace, applyMap, observe, /*isToTheLetter=*/false);
}

FailureOr<Ranges> Ranges::computeAsPromised(func::FuncOp function,
                                            const Trace &trace) {
  return compute(function, trace, nullptr, nullptr, /*isToTheLetter=*/true);
}

FailureOr<Ranges> Ranges::compute(func::FuncOp function, const Trace &trace,
                                  MapRule applyMap, PromiseObserver observe,
                                  bool isToTheLetter) {
  Ranges ranges;
  ranges.magnitudes.resize(trace.steps.size());
  ranges.reals.resize(trace.steps.size(), true);
  auto record = [&](Trace::Id id, ArrayRef<Box> slots) -> LogicalResult {
    Value value = trace.steps[id].value;
    double magnitude = ranges.magnitudes[id] = boundOf(slots);
    ranges.reals[id] = llvm::all_of(slots, std::mem_fn(&Box::isReal));
    if (!(magnitude <= kMaxMagnitude))
      return emitError(value.getLoc(),
                       "the range of this value grows beyond 1e90; narrow the "
                       "arguments' ranges, or promise one here with he.range");
    // A tiny term, such as a far diagonal of a blur, takes the scale of its
    // sum.
    bool isTerm =
        value.getDefiningOp() && !llvm::is_contained(trace.results, id);
    if (!isTerm && magnitude != 0 && magnitude < 1 / kMaxMagnitude)
      return refuseTiny(value);
    return success();
  };

  FailureOr<std::vector<Range>> publics = getPublicRanges(function, trace);
  if (failed(publics))
    return failure();
  ranges.publics = std::move(*publics);
  SlotSelection classes = SlotSelection::findClasses(trace);
  auto specs =
      llvm::map_to_vector<0>(trace.ports.inputs, std::mem_fn(&Port::getSpec));
  auto getInput = [&](size_t input, size_t position) {
    auto [low, high] = specs[input].rangeOf(classes.inputs[input][position]);
    Interval range{low, high};
    return Box(range, specs[input].isComplex ? range : Interval());
  };
  SlotEvaluator<Box> evaluator(
      trace, classes,
      [&](uint32_t step) {
        return Box({ranges.publics[step].low, ranges.publics[step].high}, {});
      },
      [&](MapOp map, MutableArrayRef<Box> used,
          ArrayRef<Box> unused) -> LogicalResult {
        if (!applyMap)
          return map.emitOpError(
              "must be approximated by --convert-tensor-to-ckks first");
        return applyMap(map, used, unused);
      });
  std::deque<TermBound> terms;
  auto recordTerm = [&](const WeightedSum::Term &term,
                        ArrayRef<double> weights) {
    auto [least, most] = std::ranges::minmax(weights);
    for (Trace::Id id : term.products) {
      const Trace::Step &product = trace.steps[id];
      ranges.magnitudes[id] =
          ranges.magnitudes[product.operands.front()] *
          std::abs(
              getRealSplat(product.plain).value_or(std::max(-least, most)));
      ranges.reals[id] = ranges.reals[term.input];
    }
    ranges.reals[term.partialSum] =
        llvm::all_of(trace.steps[term.partialSum].operands,
                     [&](Trace::Id id) -> bool { return ranges.reals[id]; });
    terms.push_back({term.products.back(), term.partialSum});
    return [&bound = terms.back().ofPartialSum,
            &magnitude = ranges.magnitudes[term.partialSum]](
               ArrayRef<Box>, MutableArrayRef<Box> sum) {
      bound = std::max(bound, boundOf(sum));
      magnitude = std::max(magnitude, bound);
    };
  };
  std::optional<Relations> relations;
  if (applyMap)
    relations.emplace(trace);
  // A value in a loop has one range for all iterations, narrowed or not.
  DenseMap<Value, Interval> hulls;
  auto relate = [&](Trace::Id id, MutableArrayRef<Box> slots) {
    Value value = trace.steps[id].value;
    if (relations->narrow(id, classes, slots))
      ranges.related.try_emplace(value);
    if (!isa_and_present<AddOp, SubOp>(value.getDefiningOp()))
      return;
    auto [low, high] = describeOutput(slots).range;
    Interval &hull = hulls.try_emplace(value, low, high).first->second;
    hull = hull.hull({low, high});
  };
  auto finish = [&](Trace::Id id, MutableArrayRef<Box> slots) {
    if (relations && !relations->empty())
      relate(id, slots);
    return record(id, slots);
  };
  LogicalResult evaluated = evaluator.run(
      getInput,
      [&](Trace::Id id, std::vector<Box> &slots) {
        const Trace::Step &step = trace.steps[id];
        if (!step.getOp())
          return finish(id, slots);
        if (auto promise = dyn_cast<PromiseOp>(step.getOp())) {
          if (observe) {
            SplitSlots<Box> split(promise, classes[id], slots);
            observe(promise, split.used, split.unused);
          }
          if (promise.getTrusted())
            for (Trace::Id same : {id, step.operands.front()})
              ranges.provedMagnitudes.try_emplace(same, boundOf(slots));
          if (failed(applyPromise(promise, classes[id], slots, isToTheLetter)))
            return failure();
          // A promise computes nothing, so its range also bounds its operand's
          // ciphertext.
          ranges.magnitudes[step.operands.front()] = boundOf(slots);
        }
        if (auto polynomial = dyn_cast<PolynomialOp>(step.getOp()))
          llvm::fill(slots, Box(getImage(polynomial), {}));
        // A guard's scale comes from its threshold, not from its range: it is
        // allowed to overflow.
        if (isa<GuardOp>(step.getOp()))
          llvm::fill(slots, Box({0, 1}, {}));
        if (double bound = getScaleRule(step.getOp()) == ScaleRule::Product
                               ? boundOf(slots)
                               : 0;
            bound != 0 && bound < 1 / kMaxMagnitude) {
          ranges.vanishing.insert(id);
          llvm::fill(slots, Box());
        }
        return finish(id, slots);
      },
      recordTerm);
  if (failed(evaluated))
    return failure();
  boundTerms(trace, terms, ranges.magnitudes);
  for (auto &[value, range] : ranges.related)
    range = hulls.at(value);

  for (size_t index = 0; index < trace.ports.outputs.size(); ++index)
    ranges.outputs.push_back(
        describeOutput(evaluator.getSlots().getOutput(index)));
  if (!ranges.vanishing.empty() && failed(ranges.checkVanishing(trace)))
    return failure();
  return ranges;
}

} // namespace weft::ckks
