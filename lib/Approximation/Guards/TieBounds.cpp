#include "TieBounds.h"

#include "Approximation/Agreement/Margins.h"
#include "Approximation/Fitting/Piecewise.h"
#include "mlir/IR/IRMapping.h"
#include "weft/Analysis/SlotSelection.h"
#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/Dialect/CKKS/IR/Samples.h"
#include "weft/contract/Security.h"

namespace weft::approx {

using namespace ckks;

/// An outcome s that should be 1 is off by 1 - s. That is at most 4 s (1 - s)
/// as long as noise leaves s above 1 / 4.
constexpr double kBoundFactor = 4;
/// As shares of a result's allowed error: the bound that passes, the bound that
/// must trip the guard, and the noise that a bound may have.
constexpr double kPassingBound = 0.5;
constexpr double kTrippingBound = 0.875;
constexpr double kNoiseOfBound = 0.125;
/// Away from ties, unseen inputs may have this many times the samples' bounds.
constexpr double kBoundReserve = 2;
/// The rate of ties is measured at a gap that this share of the samples meet.
/// A tree's thresholds keep clear of the rows that it was trained on, so a
/// narrower gap would understate the rate.
constexpr double kMeasuredTies = 0.25;
constexpr double kNarrowestGap = 0x1p-20;

namespace {
/// A function that is `before` up to `x`, and `after` beyond it.
struct Comparison {
  double x;
  double before;
  double after;

  static std::optional<Comparison> match(const MapSite &site) {
    if (!site.hasJump || site.step != 0 || site.fixed)
      return std::nullopt;
    auto pieces = llvm::expectedToOptional(splitIntoPieces(site.sampled));
    if (!pieces || pieces->size() != 2 ||
        llvm::any_of(*pieces, [](const SampledFunction &piece) {
          return piece.getImage().width() != 0;
        }))
      return std::nullopt;
    return Comparison{pieces->back().getDomain().low,
                      pieces->front().getImage().low,
                      pieces->back().getImage().low};
  }
};

using Comparisons = DenseMap<Operation *, Comparison>;

/// Writes each value's bound just after the value.
class BoundWriter {
public:
  BoundWriter(func::FuncOp function, const Comparisons &comparisons)
      : builder(function.getLoc(), function.getContext()) {
    for (Operation &op :
         llvm::make_early_inc_range(function.front().without_terminator())) {
      builder.setInsertionPointAfter(&op);
      builder.setLoc(op.getLoc());
      if (auto map = dyn_cast<MapOp>(op))
        bounds[map] = writeFirst(map, comparisons.at(map));
      else if (llvm::any_of(op.getOperands(),
                            [&](Value operand) { return get(operand); }))
        bounds[op.getResult(0)] = writeNext(&op);
    }
  }

  /// Null for a value that depends on no comparison.
  Value get(Value value) const { return bounds.lookup(value); }

  static bool handles(Operation *op) {
    if (isa<MulPlainOp, LinearTransformOp>(op)) {
      std::optional<Slots> plain = getConstantSlots(op->getOperand(1));
      return plain && isReal(*plain);
    }
    return isa<AddOp, AddPlainOp, MulOp, NegateOp, PromiseOp, ResizeOp,
               RotateOp, SubOp, SubPlainOp, SumOp, func::ReturnOp>(op);
  }

private:
  Value writeFirst(MapOp op, const Comparison &comparison) {
    CiphertextType type = op.getType();
    auto subtract = [&](double number) -> Value {
      Slots slots(type.getSlots());
      for (auto [slot, element] : llvm::enumerate(slots))
        element = isUsed(op, slot) ? -number : 0;
      return builder.createOrFold<AddPlainOp>(
          type, op, createSlotsConstant(builder, op.getLoc(), slots));
    };
    double height = std::abs(comparison.after - comparison.before);
    Value before = subtract(comparison.before);
    Value product = multiply(before, subtract(comparison.after));
    Value bound = MulPlainOp::create(
        builder, type, product,
        createSplatConstant(builder, op.getLoc(), type.getSlots(),
                            -kBoundFactor / height));
    return createPromise(builder, op.getLoc(), bound,
                         {0, kBoundFactor * height / 4}, op.getUsed());
  }

  Value writeNext(Operation *op) {
    Value a = op->getOperand(0);
    if (isa<AddPlainOp, NegateOp, PromiseOp, SubPlainOp>(op))
      return get(a);
    if (isa<AddOp, SubOp>(op))
      return add(get(a), get(op->getOperand(1)));
    if (isa<MulOp>(op)) {
      Value b = op->getOperand(1);
      Value first = get(a) ? multiply(get(a), add(b, get(b))) : nullptr;
      return add(first, get(b) ? multiply(a, get(b)) : nullptr);
    }
    IRMapping operands;
    operands.map(a, get(a));
    if (isa<MulPlainOp, LinearTransformOp>(op))
      operands.map(op->getOperand(1), getAbsolute(op->getOperand(1)));
    return builder.clone(*op, operands)->getResult(0);
  }

  Value add(Value a, Value b) {
    if (!a || !b)
      return a ? a : b;
    return AddOp::create(builder, a.getType(), a, b);
  }

  Value multiply(Value a, Value b) {
    return MulOp::create(builder, a.getType(), a, b);
  }

  Value getAbsolute(Value plain) {
    Slots period = *getConstantSlots(plain);
    if (llvm::all_of(period, [](Complex x) { return x.real() >= 0; }))
      return plain;
    auto type = cast<ShapedType>(plain.getType());
    Slots slots(type.getNumElements());
    for (auto [slot, element] : llvm::enumerate(slots))
      element = std::abs(period[slot % period.size()]);
    return createSlotsConstant(builder, builder.getLoc(), slots,
                               type.getShape());
  }

  ImplicitLocOpBuilder builder;
  DenseMap<Value, Value> bounds;
};

/// Runs a copy of the function, with its bounds, on the samples.
class BoundSimulator {
public:
  BoundSimulator(func::FuncOp original, const MapSites &sites) {
    IRMapping copies;
    function = original.clone(copies);
    for (const MapSite &site : sites.all) {
      Operation *copy =
          copies.lookup(MapOp(site.op).getResult()).getDefiningOp();
      comparisons[copy] = *Comparison::match(site);
      widths[copy] = site.sampled.getDomain().width();
    }
    BoundWriter writer(*function, comparisons);
    for (OpOperand &result : function->front().getTerminator()->getOpOperands())
      if (bounds.emplace_back(writer.get(result.get())))
        result.set(bounds.back());
    trace = *Trace::compute(*function);
    samples = Samples::load(*function, trace.ports.inputs);
  }

  /// For each ciphertext among the results, its largest bound for each unit of
  /// error in the comparisons.
  SmallVector<double> measureGains() {
    constexpr double kError = 0x1p-40;
    SmallVector<double> gains(bounds.size());
    for (size_t sample = 0; sample < samples->size(); ++sample)
      for (auto [gain, bound] : llvm::zip_equal(gains, run(sample, 0, kError)))
        gain = std::max(gain, bound / kError);
    return gains;
  }

  /// The gap at which this share of runs has a tie that changes a result. Ties
  /// are counted at a far wider gap, no wider than `start`, since their rate is
  /// in proportion to the gap.
  double findGap(double share, double start) {
    auto tied = llvm::to_vector(llvm::seq(samples->size()));
    for (double gap = start;; gap /= 2) {
      llvm::erase_if(tied, [&](size_t sample) {
        return *llvm::max_element(run(sample, gap, 0)) == 0;
      });
      double seen = (tied.size() + 1.0) / samples->size();
      if (seen <= kMeasuredTies || gap <= kNarrowestGap)
        return std::max(gap * std::min(share / seen, 1.0), kNarrowestGap);
    }
  }

private:
  /// The largest slot of each bound, if the comparisons are undecided within
  /// `gap` of their jumps, and have this `error` elsewhere.
  SmallVector<double> run(size_t sample, double gap, double error) {
    auto compare = [&](MapOp op, MutableArrayRef<SimulatedSlot> slots) {
      auto [jump, before, after] = comparisons.at(op);
      double reach = gap * widths.at(op);
      for (SimulatedSlot &slot : slots) {
        double x = slot.exact.real() - jump;
        double share = std::abs(x) < reach ? 0.5 : x < 0 ? error : 1 - error;
        slot = SimulatedSlot(std::lerp(before, after, share));
      }
    };
    SmallVector<double> largest(bounds.size());
    auto observe = [&](Value value, ArrayRef<SimulatedSlot> slots) {
      for (auto [bound, most] : llvm::zip_equal(bounds, largest))
        if (bound == value)
          for (const SimulatedSlot &slot : slots)
            most = std::max(most, slot.exact.real());
    };
    SimulationOptions options{rt::kMaxLogN, {}};
    options.onBrokenPromise = OnBrokenPromise::Ignore;
    options.applyMap = compare;
    options.observe = observe;
    (void)simulate(*function, trace, SlotSelection::all(trace),
                   (*samples)[sample], options);
    return largest;
  }

  OwningOpRef<func::FuncOp> function;
  Comparisons comparisons;
  DenseMap<Operation *, double> widths;
  SmallVector<Value> bounds;
  Trace trace;
  std::optional<Samples> samples;
};
} // namespace

bool isComparison(const MapSite &site) {
  return Comparison::match(site).has_value();
}

bool canBoundTies(func::FuncOp function, const Trace &trace) {
  if (!function->hasAttr(Samples::kAttrName))
    return false;
  DenseSet<Value> dependents;
  SmallVector<Value> factors;
  bool hasConjunction = false;
  for (const Trace::Step &step : trace.steps) {
    Operation *op = step.getOp();
    if (!op)
      continue;
    if (auto map = dyn_cast<MapOp>(op);
        op->getParentOp() != function || (map && map.getBlur()))
      return false;
    size_t count = llvm::count_if(op->getOperands(), [&](Value operand) {
      return dependents.contains(operand);
    });
    if (count != 0 || isa<MapOp>(op))
      dependents.insert(step.value);
    if (count != 0 && isa<MulOp>(op))
      llvm::append_range(factors, op->getOperands());
    hasConjunction |= count == 2 && isa<MulOp>(op);
  }
  if (!hasConjunction || !llvm::all_of(dependents, [](Value value) {
        return llvm::all_of(value.getUsers(), BoundWriter::handles);
      }))
    return false;

  // Calibration has put a promise on each factor.
  DenseSet<Value> nonNegative;
  auto observe = [&](PromiseOp op, ArrayRef<Box> used, ArrayRef<Box> unused) {
    if (llvm::all_of(llvm::concat<const Box>(used, unused), [](const Box &box) {
          return box.isReal() && box.real.low >= -0x1p-40 * box.real.high;
        }))
      nonNegative.insert(op);
  };
  ScopedDiagnosticHandler silence(function.getContext(), [](Diagnostic &) {});
  FailureOr<MapSites> sites = MapSites::find(function, trace, {observe});
  return succeeded(sites) && llvm::all_of(sites->all, isComparison) &&
         llvm::all_of(factors,
                      [&](Value x) { return nonNegative.contains(x); });
}

/// How far noise may move an operand across the jump, with the outcome's error
/// still within its bound.
static double findBearableNoise(const Approximant &approximant,
                                const Comparison &comparison) {
  auto [jump, before, after] = comparison;
  for (double noise = approximant.gaps.front().width() / 8;; noise *= 0.9) {
    double outcome = approximant.circuit(jump - noise);
    if ((outcome - before) / (after - before) >= 1 / kBoundFactor)
      return noise;
  }
}

static void guardBound(Value bound, double allowed, unsigned precision,
                       GuardBuilder &guards) {
  OpBuilder builder(bound.getContext());
  builder.setInsertionPointAfterValue(bound);
  // This promise sets the bound's scale and limits its noise. No modulus relies
  // on it, since a tie breaks it.
  auto promise = PromiseOp::create(builder, bound.getLoc(), bound.getType(),
                                   bound, getCiphertextType(bound).getSlots(),
                                   Range{-allowed, allowed}.toAttr(builder));
  promise.setCalibrated(true);
  promise.setTrusted(ArrayRef<double>{-INFINITY, INFINITY});
  setBearableNoise(promise, kNoiseOfBound * allowed, precision);
  guards.addErrorBound(promise, kPassingBound * allowed,
                       kTrippingBound * allowed);
}

FailureOr<ErrorAllocation> boundTies(func::FuncOp function,
                                     const ErrorBudget &budget,
                                     unsigned precision, GuardBuilder &guards) {
  const MapSites &sites = budget.getSites();
  BoundSimulator simulator(function, sites);
  SmallVector<double> gains = simulator.measureGains();
  double gap = sites.getGap(sites.all.front(), precision);
  if (std::optional<Agreement> agreement = Agreement::lookup(function))
    gap = simulator.findGap(kMissesOfRefusals * (1 - agreement->target),
                            std::min(1024 * gap, 0x1p-5));

  Comparisons comparisons;
  for (const MapSite &site : sites.all)
    comparisons[site.op] = *Comparison::match(site);
  BoundWriter writer(function, comparisons);
  Operation *terminator = function.front().getTerminator();
  ErrorAllocation allocation;
  double error = getAllowedError(precision);
  FailureOr<Ports> ports = Ports::get(function);
  for (auto [index, port] : llvm::enumerate(ports->outputs)) {
    ErrorPlan &errors = allocation.errors.emplace_back();
    errors.unit = budget.getUsualUnit(index);
    for (unsigned part = port.first; part < port.first + port.parts; ++part)
      if (Value bound = writer.get(terminator->getOperand(part))) {
        errors.polynomials = 0.9 * getAllowedError(precision) * errors.unit;
        guardBound(bound, errors.polynomials, precision, guards);
        error = std::min(error, kPassingBound * errors.polynomials /
                                    (kBoundReserve * gains[part]));
      }
  }

  for (const MapSite &site : sites.all) {
    // An outcome beyond 0 or 1 would have a negative bound, so it is confined.
    FailureOr<Approximant> approximant =
        fitSite(sites, site,
                {error, gap, /*isConfined=*/true, GapRule::Bounded}, precision);
    if (failed(approximant))
      return failure();
    approximant->bearableNoise =
        findBearableNoise(*approximant, comparisons.at(site.op));
    allocation.approximants[site.op] = std::move(*approximant);
  }
  return allocation;
}

} // namespace weft::approx
