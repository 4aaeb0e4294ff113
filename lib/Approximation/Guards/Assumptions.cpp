#include "Assumptions.h"

#include "Approximation/MapSites.h"
#include "GuardRanges.h"
#include "TieBounds.h"
#include "weft/Support/Loops.h"
#include "llvm/ADT/MapVector.h"

#include <numeric>

namespace weft::approx {

using namespace ckks;

/// How far a trusted range may extend beyond each end of the promised one, as a
/// fraction of half its width. Before sums and products, twice the range costs
/// only one bit of modulus. Before a non-linear function it raises the degree,
/// so that limit is tighter.
constexpr double kExcess = 1;
constexpr double kExcessOfFunctions = 0.12;
/// A promise is not worth a guard unless it narrows the proved range by more
/// than these factors: the first if only sums follow the value, and the second
/// if a product does.
constexpr double kGainBeforeSums = 1024;
constexpr double kGainBeforeProducts = 4;
/// A guard needs scales as wide as this precision does. Below it, the bits
/// that are left over pay for the square of a range wider than a calibrated
/// one.
constexpr double kPrecisionOfGuards = 10;
constexpr unsigned kMaxRounds = 8;

constexpr Interval kUnbounded = {-INFINITY, INFINITY};

static bool holds(Interval outer, Interval inner) {
  double tolerance = 1e-9 * outer.bound();
  return outer.low - tolerance <= inner.low &&
         inner.high <= outer.high + tolerance;
}

static Interval getStated(PromiseOp op) {
  auto [low, high] = *Range::fromAttr(op.getRange());
  return {low, high};
}

/// A promise about a whole argument becomes that argument's range, which
/// encryption checks.
static void narrowArguments(func::FuncOp function) {
  FailureOr<Ports> ports = Ports::get(function);
  for (const Port &port : ports->inputs) {
    if (port.parts != 1 || port.isComplex)
      continue;
    Interval range = {port.range.low, port.range.high};
    for (Operation *user : function.getArgument(port.first).getUsers())
      if (auto promise = dyn_cast<PromiseOp>(user);
          promise && llvm::all_of(port.packing->slots, [&](uint32_t slot) {
            return isUsed(promise, slot);
          })) {
        Range promised = getTrustedRange(promise);
        // A promise that is disjoint from the argument's range is refused
        // later.
        if (promised.low <= range.high && range.low <= promised.high)
          range = range.clamp(promised);
      }
    if (range.low != port.range.low || range.high != port.range.high)
      function.setArgAttr(
          port.first, kRangeAttr,
          Range{range.low, range.high}.toAttr(Builder(function)));
  }
}

namespace {

/// A `ckks.promise`, and what the analysis has decided about it.
struct Assumption {
  PromiseOp op;
  /// If the promise was added to check the interval of a `ckks.polynomial`,
  /// that polynomial.
  PolynomialOp polynomial;
  GuardSharpness sharpness;
  bool reachesMap = false;
  bool reachesProduct = false;
  /// Whether it is calibrated, and only a comparison reads it. A wider range
  /// then only widens the comparison's gap.
  bool isOfComparison = false;
  double gainBeforeProducts = kGainBeforeProducts;

  /// For a calibrated promise, the samples' range with its margins.
  std::optional<Interval> padded;
  /// For a promise that is not calibrated, how far its range may grow. See
  /// `kExcess`.
  double excess = kExcess;
  bool isAtEdge = false;

  /// The ranges that interval analysis proves for the promised slots and for
  /// all other slots, assuming that earlier values are within their trusted
  /// ranges.
  Interval proved = Interval::getEmpty();
  Interval others = {};
  bool isComplex = false;
  bool isReliedOn = true;

  /// Whether the promise narrows the range too little to be worth the guard
  /// that checks it at run time. For example, intervals prove |x| <= 3, and the
  /// promise says |x| <= 1: dropping it costs under two bits of modulus.
  ///
  /// This is never so if a polynomial's interval depends on the promise. Nor is
  /// it if the user promises a magnitude below 1, since a result's error is
  /// measured relative to that magnitude.
  bool gainsLittle() const {
    if (isOfComparison)
      return proved.width() <=
             getGuardRanges().trusted.width() * kGainBeforeProducts;
    return !reachesMap && !polynomial && (padded || getRange().bound() >= 1) &&
           proved.bound() <=
               getGuardRanges().trusted.bound() * (reachesProduct || isInLoop()
                                                       ? gainBeforeProducts
                                                       : kGainBeforeSums);
  }
  bool isInLoop() const { return !isa<func::FuncOp>(op->getParentOp()); }

  /// The promised range. For complex slots it bounds both parts, and so
  /// includes the 0 that is the imaginary part of a real slot.
  Interval getRange() const {
    return isComplex ? getStated(op).hull({}) : getStated(op);
  }
  bool isProved() const { return holds(getRange(), proved); }
  bool needsGuard() const {
    return isReliedOn && !isProved() && !holds(getTrusted(), proved);
  }

  GuardRanges getGuardRanges() const {
    Interval stated = getRange();
    if (!padded)
      return GuardRanges::around(stated, excess, sharpness);
    // No value can pass an end that intervals prove. So that end gets the
    // larger of the two margins, and does not force a sharper guard.
    Interval room = padded->hull(stated);
    double margin = std::max(stated.low - room.low, room.high - stated.high);
    if (holds({room.low, proved.high}, proved))
      room.low = stated.low - margin;
    if (holds({proved.low, room.high}, proved))
      room.high = stated.high + margin;
    return GuardRanges::within(stated, room, sharpness);
  }
  Interval getTrusted() const {
    if (!isReliedOn)
      return kUnbounded;
    return padded     ? padded->hull(getRange())
           : isAtEdge ? getRange()
                      : getGuardRanges().trusted;
  }
};

class AssumptionAnalysis {
public:
  AssumptionAnalysis(func::FuncOp function, const Trace &trace,
                     unsigned precision)
      : function(function), trace(trace), precision(precision) {}

  LogicalResult run(const DenseMap<PromiseOp, PolynomialOp> &polynomials) {
    collect(polynomials);
    if (llvm::any_of(assumptions.values(),
                     std::mem_fn(&Assumption::reachesMap)) &&
        failed(findRoom()))
      return failure();
    for (unsigned round = 1;; ++round) {
      // In the last round, the ranges of the maps' operands are accepted
      // however wide they have become.
      if (failed(propagate(/*limitsMaps=*/round < kMaxRounds)))
        return failure();
      if (round == kMaxRounds)
        return success();
      bool isSharper = sharpen();
      // Just before the last round, every promise is counted as a term, so that
      // the count cannot grow again.
      if (!countTerms(/*countsAll=*/round + 1 == kMaxRounds) && !isSharper)
        return dropPromisesInLoops();
    }
  }

  llvm::MapVector<Operation *, Assumption> assumptions;

private:
  struct Operand {
    /// The range of a map's operand: as the stated promises give it, the widest
    /// that it may become, and as the trusted ranges give it.
    Interval stated;
    Interval allowed;
    Interval trusted = Interval::getEmpty();
  };

  template <class... Ops> std::vector<bool> findSources() const {
    return trace.findSources([&](Trace::Id id) {
      return isa_and_present<Ops...>(trace.steps[id].getOp());
    });
  }

  void collect(const DenseMap<PromiseOp, PolynomialOp> &polynomials) {
    std::vector<bool> reachesMap = findSources<MapOp>();
    std::vector<bool> reachesProduct =
        findSources<MulOp, PolynomialOp, BootstrapOp>();
    for (auto [id, step] : llvm::enumerate(trace.steps)) {
      auto op = dyn_cast_if_present<PromiseOp>(step.getOp());
      if (!op || op.getProved() || op.getUntied())
        continue;
      Assumption &assumption = assumptions[op];
      assumption.op = op;
      if (Range trusted = getTrustedRange(op); op.getTrusted())
        assumption.padded = Interval{trusted.low, trusted.high};
      assumption.polynomial = polynomials.lookup(op);
      assumption.reachesMap |= reachesMap[id];
      assumption.reachesProduct |= reachesProduct[id];
    }
    // A non-linear function's polynomial would use up any spare bits.
    double spareBits = llvm::is_contained(reachesMap, true)
                           ? 0
                           : std::max(0.0, kPrecisionOfGuards - precision);
    for (Assumption &assumption : assumptions.values()) {
      if (assumption.padded)
        assumption.gainBeforeProducts *= std::exp2(spareBits / 2);
      assumption.sharpness = {1, assumption.op.getType().getSlots()};
      if (assumption.reachesMap)
        assumption.excess = kExcessOfFunctions;
      // This far outside its interval, a Chebyshev polynomial of the same
      // degree is still below 4.
      if (PolynomialOp polynomial = assumption.polynomial)
        assumption.excess =
            std::min(assumption.excess,
                     2 / std::pow(polynomial.getCoefficients().size(), 2));
    }
  }

  /// Works out how far the range of each map's operand may grow. Near a pole,
  /// it may go only part of the way there.
  LogicalResult findRoom() {
    FailureOr<MapSites> sites = MapSites::find(function, trace);
    if (failed(sites))
      return failure();
    for (const MapSite &site : sites->all) {
      if (auto promise = site.op->getOperand(0).getDefiningOp<PromiseOp>();
          promise && promise.getCalibrated() && promise->hasOneUse() &&
          (isComparison(site) || (site.hasJump && site.step != 0))) {
        assumptions[promise].isOfComparison = true;
        continue;
      }
      Interval stated = site.operand;
      double margin = std::max(kExcessOfFunctions * stated.width() / 2,
                               0x1p-24 * stated.bound());
      Interval far = widen(site.sampled.getFormula(), stated, 2 * margin);
      operands[site.op] = {stated,
                           {std::midpoint(far.low, stated.low),
                            std::midpoint(far.high, stated.high)}};
    }
    return success();
  }

  void observe(Assumption &assumption, ArrayRef<Box> used,
               ArrayRef<Box> unused) {
    PromiseOp op = assumption.op;
    auto widen = [&](Interval &hull, ArrayRef<Box> slots) {
      for (const Box &slot : slots) {
        bool isComplex = !slot.isReal() && !op.getReal();
        hull = hull.hull(slot.real).hull(isComplex ? slot.imag : slot.real);
        assumption.isComplex |= isComplex;
      }
    };
    widen(assumption.proved, used);
    widen(assumption.others, unused);
    if (!assumption.isInLoop())
      assumption.isReliedOn = !assumption.gainsLittle();
    Interval trusted = assumption.getTrusted();
    op.setTrusted(ArrayRef<double>{trusted.low, trusted.high});
  }

  LogicalResult propagate(bool limitsMaps) {
    for (Assumption &assumption : assumptions.values()) {
      assumption.proved = Interval::getEmpty();
      assumption.others = {};
    }
    for (Operand &operand : llvm::make_second_range(operands))
      operand.trusted = Interval::getEmpty();
    auto observePromise = [&](PromiseOp op, ArrayRef<Box> used,
                              ArrayRef<Box> unused) {
      if (auto *found = assumptions.find(op); found != assumptions.end())
        observe(found->second, used, unused);
    };
    auto limitOperand = [&](MapOp op, Interval range) {
      auto found = operands.find(op);
      if (found == operands.end() || !limitsMaps)
        return range;
      Operand &operand = found->second;
      operand.trusted = operand.trusted.hull(range);
      return range.clamp({operand.allowed.low, operand.allowed.high});
    };
    return MapSites::find(function, trace, {observePromise, limitOperand});
  }

  /// Counts the guard's terms, since the more there are, the sharper each must
  /// be. Returns whether the count exceeds the one that the trusted ranges were
  /// computed for.
  bool countTerms(bool countsAll) {
    uint64_t terms = 0;
    for (const Assumption &assumption : assumptions.values())
      if (countsAll || assumption.needsGuard())
        terms += countRuns(assumption.op) * (assumption.isComplex ? 2 : 1);
    bool areMore = false;
    for (Assumption &assumption : assumptions.values()) {
      areMore |= terms > assumption.sharpness.terms;
      assumption.sharpness.terms = std::max(assumption.sharpness.terms, terms);
    }
    return areMore;
  }

  /// Drops promises in loops that gain little, since one guarded promise often
  /// bounds the others. They are tried one at a time, because with none left
  /// the ranges would grow with each iteration.
  LogicalResult dropPromisesInLoops() {
    unsigned tries = 0;
    bool isCurrent = true;
    SmallVector<Assumption *> candidates;
    for (Assumption &assumption : assumptions.values())
      if (assumption.isInLoop() && assumption.needsGuard() &&
          assumption.gainsLittle() && tries++ < kMaxRounds)
        candidates.push_back(&assumption);
    // A promise may be dropped only if no unguarded promise then needs a guard.
    SmallVector<const Assumption *> unguarded;
    for (const Assumption &assumption : assumptions.values())
      if (!assumption.needsGuard())
        unguarded.push_back(&assumption);
    for (Assumption *candidate : candidates) {
      ScopedDiagnosticHandler silence(function.getContext(),
                                      [](Diagnostic &) {});
      candidate->isReliedOn = false;
      isCurrent =
          succeeded(propagate(/*limitsMaps=*/false)) &&
          llvm::none_of(unguarded, std::mem_fn(&Assumption::needsGuard)) &&
          llvm::all_of(candidates, [](const Assumption *each) {
            return each->isReliedOn || each->gainsLittle();
          });
      candidate->isReliedOn = !isCurrent;
    }
    return isCurrent ? success() : propagate(/*limitsMaps=*/false);
  }

  /// The growth of a map operand's range, divided by the growth that is
  /// allowed. Zero if it is within that limit.
  static double getOvershoot(const Operand &operand) {
    auto side = [&](double growth, double room) {
      return growth > room * 1.001 + 0x1p-44 * operand.stated.bound()
                 ? growth / room
                 : 0;
    };
    auto [stated, allowed, trusted] = operand;
    return std::max(
        side(stated.low - trusted.low, stated.low - allowed.low),
        side(trusted.high - stated.high, allowed.high - stated.high));
  }

  /// For each map whose operand's range grew too much, narrows the trusted
  /// ranges of the promises that feed it. Returns whether there was such a map.
  bool sharpen() {
    std::vector<double> overshoots(trace.steps.size());
    llvm::MapVector<Assumption *, double> blamed;
    for (Trace::Id id = trace.steps.size(); id-- > 0;) {
      Operation *op = trace.steps[id].getOp();
      double overshoot = overshoots[id];
      if (auto found = operands.find(op); found != operands.end())
        overshoot = std::max(overshoot, getOvershoot(found->second));
      if (auto *found = assumptions.find(op);
          overshoot != 0 && found != assumptions.end()) {
        Assumption &assumption = found->second;
        if (!assumption.isProved() && !assumption.padded)
          blamed[&assumption] = std::max(blamed[&assumption], overshoot);
        if (assumption.needsGuard())
          continue;
      }
      for (Trace::Id operand : trace.steps[id].operands)
        overshoots[operand] = std::max(overshoots[operand], overshoot);
    }
    for (auto [assumption, overshoot] : blamed) {
      GuardRanges ranges = assumption->getGuardRanges();
      double excess = ranges.trusted.width() /
                          (ranges.passing.width() - 2 * ranges.padding) -
                      1;
      assumption->isAtEdge |= std::isinf(overshoot);
      assumption->excess = std::isinf(overshoot)
                               ? std::min(excess, kExcessAtEdge)
                               : excess / overshoot;
    }
    return llvm::any_of(
        llvm::make_second_range(operands),
        [](const Operand &operand) { return getOvershoot(operand) != 0; });
  }

  func::FuncOp function;
  const Trace &trace;
  unsigned precision;
  DenseMap<Operation *, Operand> operands;
};

} // namespace

/// The real and the imaginary parts of `x`.
static SmallVector<Value, 2> splitParts(Value x) {
  ImplicitLocOpBuilder builder(x.getLoc(), x.getContext());
  builder.setInsertionPointAfterValue(x);
  CiphertextType type = getCiphertextType(x);
  auto times = [&](Value y, double factor) -> Value {
    return MulPlainOp::create(
        builder, type, y,
        createSplatConstant(builder, x.getLoc(), type.getSlots(), factor));
  };
  Value mirrored = ConjugateOp::create(builder, type, x);
  Value real = times(AddOp::create(builder, type, x, mirrored), 0.5);
  Value difference = SubOp::create(builder, type, x, mirrored);
  return {real, times(MulMonomialOp::create(builder, type, difference,
                                            type.getSlots()),
                      -0.5)};
}

static void addTerms(const Assumption &assumption, GuardBuilder &guards,
                     unsigned precision) {
  PromiseOp op = assumption.op;
  GuardRanges ranges = assumption.getGuardRanges();
  bool takesAll = holds(ranges.passing, assumption.others);
  SmallVector<bool> used(op.getUsed());
  if (takesAll)
    used.assign(op.getType().getSlots(), true);
  for (Value part :
       assumption.isComplex ? splitParts(op) : SmallVector<Value, 2>{op})
    guards.addRange(part, ranges.passing, ranges.squarings, used,
                    /*isMasked=*/!takesAll && assumption.others.bound() != 0);
  setBearableNoise(op, ranges.padding, precision);
}

/// Rewrites the coefficients of `op` in the Chebyshev basis of a wider
/// interval. The polynomial stays the same.
static void restate(PolynomialOp op, Interval interval) {
  auto [low, high] = *Range::fromAttr(op.getInterval());
  ChebyshevSeries series{{low, high}, op.getCoefficients().vec()};
  op.setCoefficients(ChebyshevSeries::interpolate(std::cref(series), interval,
                                                  series.getDegree())
                         .coefficients);
  op.setIntervalAttr(Range{interval.low, interval.high}.toAttr(Builder(op)));
}

LogicalResult guardPromises(func::FuncOp function, GuardBuilder &guards,
                            unsigned precision) {
  DenseMap<PromiseOp, PolynomialOp> polynomials;
  function.walk([&](PolynomialOp op) {
    OpBuilder builder(op);
    auto promise = PromiseOp::create(builder, op.getLoc(), op.getType(),
                                     op.getInput(), op.getType().getSlots(),
                                     op.getInterval(), /*real=*/true);
    op.getInputMutable().assign(promise);
    polynomials[promise] = op;
  });
  if (!function.walk([](PromiseOp) { return WalkResult::interrupt(); })
           .wasInterrupted())
    return success();
  narrowArguments(function);
  function.walk([&](PromiseOp op) {
    if (!op.getUntied())
      return;
    auto [low, high] = getStated(op);
    op.setTrusted(ArrayRef<double>{low, high});
    guards.addErrorBound(op, 1.25 * high, 2.5 * high);
  });
  FailureOr<Trace> trace = Trace::compute(function);
  if (failed(trace))
    return failure();
  AssumptionAnalysis analysis(function, *trace, precision);
  if (failed(analysis.run(polynomials)))
    return failure();

  for (Assumption &assumption : analysis.assumptions.values()) {
    PromiseOp op = assumption.op;
    if (assumption.needsGuard())
      addTerms(assumption, guards, precision);
    if (assumption.isProved())
      op.removeTrustedAttr();
    if (assumption.polynomial && !assumption.isProved()) {
      restate(assumption.polynomial, assumption.getTrusted());
    } else if (assumption.polynomial) {
      op.replaceAllUsesWith(op.getInput());
      op.erase();
    }
  }
  return success();
}

} // namespace weft::approx
