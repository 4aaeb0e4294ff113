#include "ErrorBudget.h"

#include "weft/Dialect/CKKS/IR/Samples.h"
#include "weft/Support/FormulaBuilder.h"
#include "weft/contract/Security.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/ScopeExit.h"

#include <bit>

namespace weft::approx {

using namespace ckks;

/// Maps are put in at most this many groups, since each group takes a round of
/// simulations.
constexpr size_t kMaxGroups = 6;
/// The size of the error that is injected to measure a gain. It is so small
/// that it propagates linearly, and it is not lost in rounding because a
/// simulated slot stores errors apart from its value.
constexpr double kProbe = 0x1p-100;
/// A fit's error is measured on a grid, and is assumed to be at least this
/// fraction of the true maximum error.
constexpr double kMeasuredShare = 0.91;
/// The widest gap around a jump, as a fraction of the domain's width. With a
/// wider gap, most operands would be refused as ties.
constexpr double kWidestGap = 0.25;
/// Unseen inputs are taken to have up to this many times the largest error that
/// a simulation on the samples shows.
constexpr double kReserve = 4;
/// Approximants are loosened only if that allows this many times their error.
constexpr double kLeastLoosening = 4;
/// How far beyond its domain a polynomial stays tame even if the function ends
/// there, as a square root does at zero. A fraction of the domain's magnitude.
constexpr double kLeastLeeway = 0x1p-22;
/// A blurred comparison is undecided from a quarter of its polynomial's gap
/// above the jump, which leaves room for noise at an exact tie, to this many.
constexpr double kGapsOfBlur = 2.25;

/// The slope of the function at (x, y). Of the left and right slopes it takes
/// the smaller, so that a point exactly at a jump does not count as steep.
static double getSlope(const SampledFunction &sampled, double x, double y) {
  double step = std::max(0x1p-34 * sampled.getDomain().width(),
                         0x1p-44 * sampled.getDomain().bound());
  double slope = INFINITY;
  for (double side : {-step, step})
    if (double own = (sampled(x + side) - y) / side;
        std::abs(own) < std::abs(slope))
      slope = own;
  return std::isfinite(slope) ? slope : 0;
}

/// A hash of `x` to +1 or -1, so that equal operands get equal signs.
static double getRandomSign(double x) {
  uint64_t bits = std::bit_cast<uint64_t>(x);
  return std::popcount((bits ^ bits >> 32) * 0x9e3779b97f4a7c15) % 2 ? -1 : 1;
}

static std::optional<Blur> getBlur(const MapSite &site) {
  return MapOp(site.op).getBlur();
}

/// The unit of a site's error. The result of a sort is off by the gap of its
/// comparisons, so its unit is the width of their domain.
static Tolerance getErrorScale(const MapSites &sites, const MapSite &site) {
  if (site.fixed)
    return {site.fixed->error};
  if (getBlur(site) != Blur::Result)
    return getErrorScale(site.sampled);
  double width = 0;
  for (const MapSite &other : sites.all)
    if (getBlur(other) == Blur::Budgeted &&
        other.op->getLoc() == site.op->getLoc())
      width = std::max(width, other.sampled.getDomain().width());
  return {width};
}

/// Simulates the function with an error injected at each map of `group`, and
/// records the gains. An approximation's error depends on its operand, unlike
/// noise: close operands have the same error, which a sum adds up, and others
/// may have opposite errors, which a difference adds up. So a slot's `noise`
/// field gets errors of one sign, and its `rounding` field errors of random
/// signs.
LogicalResult ErrorBudget::measureGains(func::FuncOp function, Group &group) {
  DenseMap<MapOp, std::pair<const MapSite *, Tolerance>> errors;
  for (const MapSite &site : sites->all) {
    Tolerance error = getErrorScale(*sites, site);
    errors[site.op] = {
        &site, error * (llvm::is_contained(group.sites, &site) ? kProbe : 0)};
  }
  auto perturb = [&](MapOp op, MutableArrayRef<SimulatedSlot> slots) {
    auto [site, error] = errors.at(op);
    const SampledFunction *sampled = &site->sampled;
    double operandError = 0;
    Interval domain = sampled->getDomain();
    for (SimulatedSlot &slot : slots) {
      double x = std::clamp(slot.exact.real(), domain.low, domain.high);
      double y = (*sampled)(x);
      operandError = std::max(
          {operandError, std::abs(slot.noise), std::abs(slot.rounding)});
      bool isExact = slot.noise == 0.0 && slot.rounding == 0.0;
      double slope = isExact ? 0 : getSlope(*sampled, x, y);
      slot =
          SimulatedSlot(y, slope * slot.noise + error.at(y),
                        slope * slot.rounding + getRandomSign(x) * error.at(y));
    }
    if (site->hasJump || site->restsOnProof)
      group.operands[site] =
          std::max(group.operands[site], operandError / kProbe);
  };
  SimulationOptions options{rt::kMaxLogN, {}};
  options.applyMap = perturb;
  FailureOr<ErrorEstimate> estimate = estimateError(function, options);
  if (failed(estimate))
    return failure();
  for (const ErrorEstimate::Result &result : estimate->results)
    group.results.push_back(
        std::max(result.errors.noise, result.errors.rounding) / kProbe);
  units = std::move(*estimate);
  return success();
}

double ErrorBudget::getGain(const Group &group, ErrorUnit unit,
                            unsigned precision) const {
  double gain = 0;
  for (auto [error, result] : llvm::zip_equal(group.results, units.results))
    gain = std::max(gain, error / result.getUnit(unit));
  // An error must not carry an operand across a jump, so the operand may be off
  // by only an eighth of the jump's gap. A sort is continuous, so its first
  // comparisons may go either way.
  for (auto [site, error] : group.operands)
    if (site->hasJump && getBlur(*site) != Blur::Budgeted)
      gain = std::max(gain, error * 8 * getAllowedError(precision) /
                                (sites->getGap(*site, precision) *
                                 site->sampled.getDomain().width()));
  return gain;
}

double ErrorBudget::getMostError(const Group &group) const {
  double most = INFINITY;
  for (auto [site, error] : group.operands) {
    if (!site->restsOnProof || getBlur(*site) == Blur::Result)
      continue;
    Interval domain = site->sampled.getDomain();
    Interval fitted =
        widen(site->sampled.getFormula(), domain, kMargin * domain.width());
    double leeway =
        std::max(std::min(domain.low - fitted.low, fitted.high - domain.high),
                 kLeastLeeway * domain.bound());
    if (error != 0 && leeway != 0)
      most = std::min(most, leeway / error / free.size());
  }
  return most;
}

/// Groups the maps with a fixed degree, or those without. Maps of one source
/// line stay together: they are the ciphertexts of one tensor, or the
/// iterations of one loop. The results of sorts come first, in a group of their
/// own.
static std::vector<SmallVector<const MapSite *>>
findGroups(const MapSites &sites, bool isFixed) {
  llvm::MapVector<Location, SmallVector<const MapSite *>> lines;
  SmallVector<const MapSite *> sorted;
  for (const MapSite &site : sites.all)
    if (site.fixed.has_value() == isFixed)
      (getBlur(site) == Blur::Result ? sorted : lines[site.op->getLoc()])
          .push_back(&site);
  std::vector<SmallVector<const MapSite *>> groups(
      std::min(lines.size(), kMaxGroups));
  for (auto [index, line] : llvm::enumerate(lines))
    llvm::append_range(groups[index * groups.size() / lines.size()],
                       line.second);
  if (!sorted.empty())
    groups.insert(groups.begin(), std::move(sorted));
  return groups;
}

FailureOr<ErrorBudget> ErrorBudget::measure(func::FuncOp function,
                                            const Trace &trace) {
  FailureOr<MapSites> found = MapSites::find(function, trace);
  if (failed(found))
    return failure();
  ErrorBudget budget;
  budget.trace = &trace;
  budget.sites = std::make_unique<MapSites>(std::move(*found));
  const MapSites &sites = *budget.sites;

  // The results' units depend on their ranges, so the results are annotated
  // with those for as long as the simulations run.
  llvm::scope_exit restore(
      [&, old = function.getResAttrsAttr()] { function.setResAttrsAttr(old); });
  sites.ranges.annotateResults(function, trace.ports);

  for (bool isFixed : {false, true})
    for (SmallVector<const MapSite *> &members : findGroups(sites, isFixed)) {
      Group &group = (isFixed ? budget.fixed : budget.free).emplace_back();
      group.sites = std::move(members);
      if (failed(budget.measureGains(function, group)))
        return failure();
    }
  for (MapSite &site : budget.sites->all)
    for (const Group &group : budget.fixed)
      site.operandError += group.operands.lookup(&site);
  return budget;
}

namespace {
/// The approximants of one group, with their greatest depth and error.
struct Attempt {
  DenseMap<MapOp, Approximant> approximants;
  unsigned depth = 0;
  double error = 0;
};
} // namespace

/// Reports that no approximant meets `request`, with the highest precision at
/// which one would.
static InFlightDiagnostic refusePrecision(const MapSites &all,
                                          const MapSite &site,
                                          FitRequest request,
                                          unsigned precision) {
  auto isWithinReach = [&](unsigned bits) {
    FitRequest looser = request;
    looser.error = std::ldexp(request.error, precision - bits);
    looser.gap = std::max(request.gap, all.getGap(site, bits));
    return llvm::expectedToOptional(fit(site.sampled, looser))
        .value_or(std::nullopt)
        .has_value();
  };
  auto lower = llvm::seq(1U, precision);
  size_t reach = llvm::partition_point(lower, isWithinReach) - lower.begin();
  InFlightDiagnostic error = emitError(site.op->getLoc(), "a precision of ");
  error << precision << " bits is out of reach for this function on "
        << describe(site.sampled.getDomain()) << "; " << kHowToNarrow;
  if (reach != 0)
    error << ", or lower --precision to about " << reach;
  return error;
}

FailureOr<Approximant> fitSite(const MapSites &all, const MapSite &site,
                               FitRequest request, unsigned precision) {
  llvm::Expected<std::optional<Approximant>> fitted =
      fit(site.sampled, request);
  if (!fitted)
    return emitError(site.op->getLoc(), toString(fitted.takeError()));
  if (!*fitted)
    return refusePrecision(all, site, request, precision);
  return std::move(**fitted);
}

/// Fits a comparison that is right up to its jump, and from `request.gap` above
/// it.
static FailureOr<Approximant> fitBlurred(const MapSites &all, MapSite site,
                                         FitRequest request,
                                         unsigned precision) {
  Interval domain = site.sampled.getDomain();
  request.gap /= kGapsOfBlur;
  request.gapRule = GapRule::Bounded;
  FormulaBuilder moved;
  uint32_t x = moved.apply(
      rt::Function::Sub,
      {moved.input(0),
       moved.constant((kGapsOfBlur - 1) * request.gap * domain.width())});
  site.sampled = llvm::cantFail(SampledFunction::explore(
      moved.extract(moved.call(site.sampled.getFormula(), x)), domain));
  return fitSite(all, site, request, precision);
}

/// `blur` is the gap of the `budgeted` comparisons, as a fraction of their
/// domains.
static FailureOr<Attempt> fitGroup(const MapSites &all,
                                   ArrayRef<const MapSite *> sites,
                                   double error, double blur,
                                   const ApproximationOptions &options) {
  unsigned precision = options.precision;
  double allowed = getAllowedError(precision);
  Attempt attempt;
  for (const MapSite *site : sites) {
    // The simulation measures no gain where a later function is flat. So
    // however small its gain, no map may have much more error than the results
    // may.
    FitRequest request{std::min(error, (site->feedsMap ? 1 : 4) * allowed),
                       all.getGap(*site, precision),
                       /*isConfined=*/site->feedsMap,
                       site->step != 0 ? GapRule::Lattice
                       : options.guard ? GapRule::Tested
                                       : GapRule::Unchecked};
    if (getBlur(*site) == Blur::Budgeted && site->step == 0)
      request.gap = std::min(blur, allowed);
    bool blurs = isBlurred(site->op) && site->step == 0;
    if (!blurs && request.gapRule == GapRule::Tested && site->hasJump &&
        site->operandError != 0) {
      request.needsWholeGap = true;
      request.gap =
          std::max(request.gap,
                   4 * site->operandError / site->sampled.getDomain().width());
      if (request.gap > kWidestGap)
        return emitError(site->op->getLoc(),
                         "a fixed degree leaves an error of ")
               << site->operandError << " in this comparison's operand, on "
               << describe(site->sampled.getDomain())
               << ", which could flip it; raise the degree, or remove it";
    }
    FailureOr<Approximant> fitted =
        blurs ? fitBlurred(all, *site, request, precision)
              : fitSite(all, *site, request, precision);
    if (failed(fitted))
      return failure();
    if (getBlur(*site) == Blur::Result)
      fitted->error = request.error;
    attempt.depth = std::max(attempt.depth, fitted->circuit.getDepth());
    attempt.error = std::max(attempt.error, fitted->error);
    attempt.approximants[site->op] = std::move(*fitted);
  }
  return attempt;
}

FailureOr<ErrorAllocation>
ErrorBudget::allocate(const ApproximationOptions &options, ErrorUnit unit,
                      double looseness) const {
  double total = looseness * 0.9 * getAllowedError(options.precision);
  double left = total;
  std::vector<Attempt> attempts;
  auto fitWithin = [&](const Group &group, double error) {
    double blur = attempts.empty() ? INFINITY : attempts.front().error;
    return fitGroup(*sites, group.sites, std::min(error, getMostError(group)),
                    blur, options);
  };
  for (const Group &group : free) {
    double gain = getGain(group, unit, options.precision);
    FailureOr<Attempt> attempt = fitWithin(group, total / free.size() / gain);
    if (failed(attempt))
      return failure();
    left -= attempt->error * gain;
    attempts.push_back(std::move(*attempt));
  }

  // Few groups use all of their equal share of the budget. Offer what is left
  // to each group in turn, and keep the looser fit if it saves a level.
  ErrorAllocation allocation = getFixed();
  for (auto [group, attempt] : llvm::zip_equal(free, attempts)) {
    double gain = getGain(group, unit, options.precision);
    double share = left + attempt.error * gain;
    if (share > 1.1 * total / free.size()) {
      FailureOr<Attempt> looser = fitWithin(group, share / gain);
      if (failed(looser))
        return failure();
      if (looser->depth < attempt.depth) {
        attempt = std::move(*looser);
        left = share - attempt.error * gain;
      }
    }
    allocation.approximants.insert_range(attempt.approximants);
    for (auto [errors, resultGain] :
         llvm::zip_equal(allocation.errors, group.results))
      errors.polynomials += attempt.error * resultGain / kMeasuredShare;
  }
  for (auto [errors, result] :
       llvm::zip_equal(allocation.errors, units.results))
    errors.unit = result.getUnit(unit);
  return allocation;
}

unsigned ErrorBudget::getDepth(const ErrorAllocation &allocation) const {
  std::vector<unsigned> depths;
  for (const Trace::Step &step : trace->steps) {
    unsigned depth = 0;
    for (Trace::Id operand : step.getLevelOperands())
      depth = std::max(depth, depths[operand]);
    if (auto map = dyn_cast_if_present<MapOp>(step.getOp()))
      depth += allocation.approximants.at(map).circuit.getDepth();
    else if (step.getOp() && !isa<GuardOp>(step.getOp()))
      depth += getMultiplicativeDepth(step.getOp());
    depths.push_back(depth);
  }
  return *llvm::max_element(depths);
}

FailureOr<ErrorAllocation>
ErrorBudget::allocate(const ApproximationOptions &options) const {
  FailureOr<ErrorAllocation> usual = allocate(options, ErrorUnit::Usual);
  if (failed(usual) || units.hasOneUnit())
    return usual;
  ScopedDiagnosticHandler silence(sites->all.front().op->getContext(),
                                  [](Diagnostic &) {});
  FailureOr<ErrorAllocation> smallest = allocate(options, ErrorUnit::Smallest);
  unsigned mostLevels = std::max(
      getDepth(*usual), options.isRingFixed ? 0 : kLeastDepthToBootstrap);
  return succeeded(smallest) && getDepth(*smallest) <= mostLevels ? smallest
                                                                  : usual;
}

FailureOr<SmallVector<double>>
ErrorBudget::simulateErrors(func::FuncOp function,
                            const ErrorAllocation &allocation) const {
  // A slot's `rounding` carries the error of the polynomials.
  auto applyBoth = [&](MapOp op, MutableArrayRef<SimulatedSlot> slots) {
    const Approximant &approximant = allocation.approximants.at(op);
    Interval domain = approximant.getDomain();
    Points xs;
    for (const SimulatedSlot &slot : slots)
      xs.push_back(std::clamp(slot.value().real(), domain.low, domain.high));
    applyExactly(op, slots);
    for (auto [slot, y] : llvm::zip_equal(slots, approximant.circuit(xs)))
      slot.rounding = y - slot.exact;
  };
  SimulationOptions options{rt::kMaxLogN, {}};
  options.applyMap = applyBoth;
  FailureOr<ErrorEstimate> estimate = estimateError(function, options);
  if (failed(estimate))
    return failure();
  return llvm::map_to_vector<6>(estimate->results,
                                [](const ErrorEstimate::Result &result) {
                                  return result.errors.rounding;
                                });
}

LogicalResult ErrorBudget::loosen(func::FuncOp function,
                                  const ApproximationOptions &options,
                                  ErrorAllocation &allocation) const {
  // A comparison's operand must be right for every input, not only for most.
  if (!function->hasAttr(Samples::kAttrName) || !fixed.empty() ||
      llvm::any_of(sites->all, std::mem_fn(&MapSite::hasJump)))
    return success();
  ErrorAllocation trial = allocation;
  double looseness = 1;
  for (unsigned round = 0;; ++round) {
    FailureOr<SmallVector<double>> measured = simulateErrors(function, trial);
    if (failed(measured))
      return failure();
    // The factor by which the errors may still grow.
    double room = 0x1p12;
    for (auto [errors, error] : llvm::zip_equal(trial.errors, *measured)) {
      errors.polynomials = kReserve * error;
      room = std::min(room, getAllowedError(options.precision) * errors.unit /
                                errors.polynomials);
    }
    if (round != 0 && room >= 1)
      allocation = std::move(trial);
    if (round == 3 || (room < kLeastLoosening && (round == 0 || room >= 1)))
      return success();
    looseness *= room / 1.5;
    FailureOr<ErrorAllocation> looser =
        allocate(options, ErrorUnit::Usual, looseness);
    if (failed(looser))
      return failure();
    trial = std::move(*looser);
  }
}

ErrorAllocation ErrorBudget::getFixed() const {
  ErrorAllocation allocation;
  allocation.errors.resize(units.results.size());
  for (const Group &group : fixed) {
    for (const MapSite *site : group.sites)
      allocation.approximants[site->op] = *site->fixed;
    for (auto [errors, error] :
         llvm::zip_equal(allocation.errors, group.results))
      errors.fixedDegrees += error;
  }
  return allocation;
}

void ErrorBudget::warnOfFixedDegrees(unsigned precision,
                                     const ErrorAllocation &allocation) const {
  DenseSet<Location> lines;
  for (const Group &group : fixed) {
    double bits = precision;
    for (auto [error, errors] :
         llvm::zip_equal(group.results, allocation.errors))
      bits = std::min(bits, std::log2(errors.unit / error));
    for (const MapSite *site : group.sites)
      if (MapOp op = site->op;
          bits < precision && lines.insert(op.getLoc()).second)
        emitWarning(op.getLoc(), "degree ")
            << *op.getDegree() << " on " << describe(site->fixed->getDomain())
            << " leaves the results about " << int(std::max(bits, 0.0))
            << " of " << precision << " bits of precision";
  }
}

} // namespace weft::approx
