#include "Planner.h"

#include "Candidates.h"
#include "ComposeRotations.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Interpreter/Precision.h"
#include "weft/Params/Noise.h"
#include "weft/Support/Loops.h"
#include "weft/contract/Security.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace weft::ckks {

namespace {
/// The most bits of a value or a plaintext. The encoder is accurate to 106.
constexpr unsigned kMaxWidth = 100;
/// While the error is below this, it halves with each further bit of width,
/// since products of two errors are negligible.
constexpr double kLinearError = 0x1p-6;
/// The number of levels between bootstraps that the first estimate of the
/// widths assumes.
constexpr unsigned kUsualLevels = 12;
/// A deeper program is cheaper with bootstraps, even if a ring could hold it.
constexpr unsigned kMostDirectDepth = 80;

/// Searches for the cheapest plan that is precise enough, either among the
/// plans that bootstrap or among those that do not.
class Planner {
public:
  Planner(const LevelAssigner &assigner, const PlanRequest &request,
          ErrorUnit unit, bool bootstraps)
      : assigner(assigner), request(request), unit(unit),
        bootstraps(bootstraps),
        // The error must be three bits below the precision. That leaves room
        // for decryption's rounding, which hides the noise, and for runs that
        // are worse than the simulated ones.
        budget(std::exp2(-(request.precision + 3.0))),
        widths{request.precision + 8, request.precision + 4} {}

  /// Tries the ring degrees from 2^logN up to 2^last, until one has a plan.
  LogicalResult run(unsigned logN, unsigned last) {
    // No plan can be narrower than the initial widths, so a ring without room
    // even for those is skipped without a simulation.
    double leastBits =
        bootstraps ? 0 : assigner.assign(widths, nullptr).demand.totalBits();
    for (; !best && !isOutOfReach && logN <= last; ++logN)
      if (leastBits <= Ring{logN, {}, 64, request.security}.spareBits() &&
          failed(improve(logN)))
        return failure();
    // Try one more ring: twice the degree can pay for itself with fewer digits
    // or bootstraps.
    bool mayPay = !bootstraps || (request.security != 0 && logN <= 16);
    return best && mayPay && logN <= last ? improve(logN) : success();
  }

  Widths getWidths() const { return widths; }

  std::optional<Candidate> best;
  /// The smallest size of keys among the plans that exceeded `max-key-bytes`.
  uint64_t leastKeyBytes = UINT64_MAX;
  /// Whether a plan was dropped because no gadget suits it.
  bool missedGadget = false;
  /// Whether the widths could not grow enough for the precision.
  bool isOutOfReach = false;
  /// The precision that a plan with the widest scales allowed would give.
  std::optional<int> withinReach;
  /// Whether a simulation has shown that `ErrorUnit::Smallest` and
  /// `ErrorUnit::Usual` give the same plan.
  bool hasOneUnit = false;

private:
  /// The precision to ask of a bootstrap, such that it adds about 8 times the
  /// noise of a rescale. That balances the two: a bit more precision in either
  /// costs about the same modulus, and about a dozen rescales lie between two
  /// bootstraps.
  unsigned getBootstrapBits(unsigned logN) const {
    NoiseModel model(logN, assigner.getTrace().getMostSlots());
    return std::max<double>(widths.value - std::log2(model.rounding()) - 5.5,
                            request.precision + 4);
  }

  FailureOr<Errors> estimate(func::FuncOp function, SimulationOptions options,
                             Effort effort = Effort::Full) {
    FailureOr<ErrorEstimate> errors =
        estimateError(function, std::move(options), widths.value, effort);
    if (failed(errors))
      return failure();
    hasOneUnit = errors->hasOneUnit();
    return errors->getRelative(unit);
  }

  /// Replaces `best` if a plan with this ring is cheaper and precise enough.
  LogicalResult improve(unsigned logN) {
    if (std::exchange(lastLogN, logN) != logN)
      lastDesign.reset();
    if (failed(calibrate(logN)))
      return failure();
    unsigned mostBits = kMaxBootstrapBits;
    while (bootstraps &&
           !BootstrapScales({request.orders.front(), mostBits,
                             assigner.getTrace().getMostSlots(), 1, 1},
                            logN)
                .isReachable())
      --mostBits;
    // Real primes change the scales a little, so simulate each candidate, and
    // adjust the widths until one is precise enough.
    for (bool isNarrowed = false; !isOutOfReach;) {
      unsigned bits = request.bootstrapBits
                          ? request.bootstrapBits
                          : std::min(getBootstrapBits(logN), mostBits);
      CandidateSearch search(assigner, request, logN, widths, bits);
      std::optional<Candidate> candidate =
          bootstraps ? search.findBootstrapped(lastDesign)
                     : search.findDirect();
      if (candidate)
        lastDesign = candidate->design;
      leastKeyBytes = std::min(leastKeyBytes,
                               search.getLeastKeyBytes().value_or(UINT64_MAX));
      missedGadget |= search.missedGadget();
      if (!candidate || (best && candidate->price >= best->price))
        break;
      FailureOr<Errors> error =
          estimate(*candidate->assignment.function, modelPlan(candidate->plan));
      if (failed(error))
        return failure();
      if (error->sum() <= budget) {
        best = std::move(candidate);
        if (hasBitToSpare(*error)) {
          isNarrowed = true;
          --widths.value;
          continue;
        }
        if (!bootstraps || error->noise > budget / 8 ||
            request.scaleBits != 0 || request.levels != 0 || isNarrowed)
          break;
        // The widths were raised for a candidate that lost far more precision
        // than this one does. Take back what this one does not need.
        if (bestLevels != 0) {
          isNarrowed = true;
          double spare =
              std::log2((budget - error->rounding) / (1.5 * error->noise));
          widths.value =
              std::max<double>(widths.value - std::floor(std::max(spare, 1.0)),
                               request.precision + 8);
          continue;
        }
        // This plan has precision to spare, because it bootstraps in better
        // places than the probe did. Probe again with its number of levels.
        bestLevels = best->plan.getLevels().size() - 1 -
                     best->plan.getBootstrap().getValue().getInputLevel();
        probe.reset();
        return improve(logN);
      }
      if (isNarrowed)
        break;
      // If the bootstrap's precision cannot grow, wider values get one try
      // before the precision counts as out of reach.
      bool isCapped =
          bootstraps && (request.bootstrapBits != 0 || bits == mostBits);
      // A polynomial that diverges shows as noise too, even where only its
      // rounded coefficients are to blame.
      bool mayBeRounding = !(error->sum() < 1) && widths.plain < widths.value;
      if (error->noise > budget && !mayBeRounding &&
          (request.scaleBits != 0 ||
           (isCapped && std::exchange(wasCapped, true)))) {
        // A program that approximates no function needs no bit for the error of
        // approximation.
        int spareBits =
            candidate->assignment.function.get()->hasAttr(kApproximatedAttr)
                ? 3
                : 2;
        withinReach = std::floor(-std::log2(error->sum())) - spareBits;
        isOutOfReach = std::cmp_less(*withinReach, request.precision);
        if (!isOutOfReach)
          best = std::move(candidate);
        break;
      }
      adjustWidths(*error, /*mayNarrow=*/false);
    }
    return success();
  }

  /// Whether the best plan has many levels and would likely stay precise with
  /// one bit less in each. That can happen because the first widths include a
  /// margin, and come from a few random runs.
  bool hasBitToSpare(Errors error) const {
    return !bootstraps && request.scaleBits == 0 &&
           widths.value > request.precision + 8 &&
           best->plan.getLevels().size() > kUsualLevels &&
           error.sum() + error.noise <= budget;
  }

  /// Sets the widths so that noise and plaintext rounding share the error
  /// budget. Noise halves with each bit of the values' width, and rounding with
  /// each bit of the plaintexts'.
  void adjustWidths(Errors error, bool mayNarrow) {
    // Rounded coefficients can make a composite polynomial diverge. Such an
    // error says only that some bits are missing, not how many.
    double mostBits = mayNarrow || error.sum() < 1 ? kMaxWidth : 4;
    auto adjust = [&](unsigned &width, double part, double share,
                      unsigned least) {
      double step =
          std::clamp<double>(std::ceil(std::log2(part / (share * budget))),
                             mayNarrow ? -1.0 * kMaxWidth : 0, mostBits);
      width = std::max<int>(width + step, least);
    };
    // Between the bootstraps of a long program, every level must suit a product
    // of ciphertexts. Wider plaintexts then cost nothing.
    double ofNoise =
        bootstraps && isLongAndStraight(assigner.getTrace()) ? 0.875 : 0.5;
    adjust(widths.value, error.noise, ofNoise, request.precision + 8);
    adjust(widths.plain, error.rounding, 1 - ofNoise, request.precision + 4);
    if (request.scaleBits != 0) {
      widths.value = request.scaleBits;
      widths.plain += !mayNarrow;
    }
    isOutOfReach = std::max(widths.value, widths.plain) > kMaxWidth;
  }

  /// Sets the widths that a ring is expected to need. They are extrapolated
  /// from the *probe*: one simulation with generous widths, which serves for
  /// all rings.
  LogicalResult calibrate(unsigned logN) {
    LevelBudget levels;
    if (bootstraps)
      levels = {std::max(request.levels ? request.levels
                         : bestLevels   ? bestLevels
                                        : kUsualLevels,
                         assigner.getLeastLevels()),
                logN, 1U << (logN - 1)};
    for (unsigned spare = 16; !probe; spare += 16) {
      widths = {request.precision + spare + 12, request.precision + spare};
      levels.bootstrapBits = getBootstrapBits(logN);
      FailureOr<Errors> error =
          estimate(*assigner.assign(widths, nullptr, levels).function,
                   {logN, {}, levels.bootstrapBits}, Effort::Rough);
      if (failed(error))
        return failure();
      if (error->sum() < kLinearError || widths.value >= kMaxWidth)
        probe = Probe{widths, logN, *error};
    }
    // Noise grows with the square root of N. The margin covers what real primes
    // change, so that the final check seldom fails.
    constexpr double margin = 1.4;
    widths = probe->widths;
    adjustWidths(
        {margin * probe->error.noise * std::exp2((logN - probe->logN) / 2.0),
         margin * probe->error.rounding},
        /*mayNarrow=*/true);
    return success();
  }

  struct Probe {
    Widths widths;
    unsigned logN;
    Errors error;
  };

  const LevelAssigner &assigner;
  const PlanRequest &request;
  ErrorUnit unit;
  bool bootstraps;
  /// The largest error allowed in a result, relative to its unit.
  double budget;
  Widths widths;
  std::optional<Probe> probe;
  /// The design of the latest candidate, and its ring.
  std::optional<Design> lastDesign;
  unsigned lastLogN = 0;
  bool wasCapped = false;
  /// The levels between two bootstraps in the first plan found, if that plan
  /// had precision to spare, or else 0.
  unsigned bestLevels = 0;
};

/// The searches with and without bootstrapping, for one `ErrorUnit` of
/// precision.
struct Search {
  Search(const LevelAssigner &assigner, const PlanRequest &request,
         ErrorUnit unit)
      : direct(assigner, request, unit, /*bootstraps=*/false),
        bootstrapped(assigner, request, unit, /*bootstraps=*/true) {}

  /// The cheaper plan of the two searches, or null if neither found one.
  const Candidate *getBest() const {
    if (bootstrapped.best &&
        (!direct.best || bootstrapped.best->price < direct.best->price))
      return &*bootstrapped.best;
    return direct.best ? &*direct.best : nullptr;
  }

  /// The bootstraps in one evaluation of the best plan. Without a plan it is
  /// the largest number, so that any plan compares as better.
  uint64_t countBootstraps() const {
    if (!getBest())
      return UINT64_MAX;
    uint64_t count = 0;
    getBest()->assignment.function.get().walk(
        [&](BootstrapOp op) { count += countRuns(op); });
    return count;
  }

  /// Whether `other` has no plan, or one whose bootstraps are more, or are so
  /// much larger that it costs a quarter more.
  bool savesBootstraps(const Search &other) const {
    return !other.getBest() || countBootstraps() < other.countBootstraps() ||
           (getBest() && 1.25 * getBest()->price < other.getBest()->price);
  }

  Planner direct;
  Planner bootstrapped;
};
} // namespace

/// Why the program may not bootstrap in any ring up to degree 2^logN, or an
/// empty string if it may.
static std::string whyNoBootstrap(const PlanRequest &request, unsigned logN) {
  if (const auto &traits = request.representation->getTraits();
      !traits.canBootstrap)
    return "representation=" + traits.name.str() + " has no bootstrapping";
  if (!request.primes.empty())
    return "given primes can bootstrap only in a plan written by hand";
  if (request.orders.empty())
    return "bootstrap=none rules out bootstrapping";
  if (request.security > 128)
    return "bootstrapping's sparse secret gives only 128-bit security";
  if (request.security != 0 &&
      rt::maxSparseModulusBits(request.security, logN) == 0)
    return "bootstrapping is secure only from N = 2^15 up";
  return {};
}

/// Reports that the precision is out of reach, at the value whose range is to
/// blame if there is one.
static InFlightDiagnostic refusePrecision(Location loc,
                                          const LevelAssigner &assigner,
                                          const PlanRequest &request,
                                          const Planner &planner,
                                          bool bootstraps) {
  auto runaway = assigner.findRunaway();
  InFlightDiagnostic error = emitError(runaway ? runaway->first.getLoc() : loc);
  error << "a precision of " << request.precision << " bits is out of reach";
  if (request.scaleBits != 0 || (bootstraps && request.bootstrapBits != 0))
    error << " with the given scale-bits or bootstrap-bits";
  else if (bootstraps)
    error << " of bootstrapping, which is right to at most "
          << kMaxBootstrapBits
          << " bits of its input's range, and fewer in the standard order";
  else if (!runaway)
    error
        << ": the program amplifies errors too much, or its results' range is "
           "far below that of their terms";
  if (runaway)
    error << "; the range of this value grows to "
          << llvm::formatv("{0:E1}", runaway->second).str()
          << ", so promise a narrower one here with he.range, or lower "
             "--precision";
  else
    error << "; narrow the ranges with he.range, or lower --precision";
  if (planner.withinReach > 0)
    error << " to about " << *planner.withinReach;
  return error;
}

/// Reports that the program is too deep, at the operation where the modulus
/// runs out.
static InFlightDiagnostic refuseDepth(const Assignment &ideal,
                                      const PlanRequest &request, unsigned logN,
                                      StringRef noBootstrap) {
  const LevelDemand &demand = ideal.demand;
  Ring ring{logN, {}, request.words.back(), request.security};
  double limit = request.representation->getMaxModulusBits(ring);
  if (request.gadget.dnum != 0 && demand.totalBits() <= limit)
    return emitError(ideal.reached.front(), "no ring suits dnum=")
           << request.gadget.dnum
           << ": it must be at most the number of primes, "
           << "and large enough for the special primes to be secure";

  size_t depth = 0;
  for (double spent = 0; depth < demand.divisorBits.size() &&
                         spent + demand.capacityBits[depth] <= limit;)
    spent += demand.divisorBits[depth++];
  std::string atDegree = " at N = 2^" + std::to_string(logN) +
                         (request.logN != 0 ? ", which log-n asks for" : "");
  InFlightDiagnostic error = emitError(ideal.reached[depth]);
  error << "the program is too deep: with " << demand.divisorBits.size()
        << " rescale(s) at " << request.precision
        << " bits of precision it needs a modulus "
        << "of at least " << int64_t(demand.totalBits()) << " bits"
        << request.representation->explainShortage(ring, atDegree);
  return std::move(error) << ", and " << noBootstrap;
}

/// Reports that the user's primes do not suffice, at the operation where they
/// run out.
static InFlightDiagnostic refusePrimes(const LevelAssigner &assigner,
                                       Widths widths,
                                       const PlanRequest &request) {
  LevelChain chain =
      groupPrimes({request.logN, request.primes, request.words.back()},
                  assigner.assign(widths, nullptr).demand.divisorBits);
  Assignment assignment = assigner.assign(widths, &chain);
  const LevelDemand &demand = assignment.demand;
  size_t last = chain.levels.size() - 1;
  size_t depth = assignment.findOverflow(chain, {}).value_or(0);
  InFlightDiagnostic error = emitError(assignment.reached[depth]);
  error << "the primes are too few or too small: at " << request.precision
        << " bits of precision, ";
  if (demand.divisorBits.size() > last)
    error << "the program has " << demand.divisorBits.size()
          << " rescale(s), which drop whole primes, and the "
          << request.primes.size() << " prime(s) allow " << last;
  else
    error << "a value needs " << int64_t(std::ceil(demand.capacityBits[depth]))
          << " bits after " << depth << " rescale(s), which leave "
          << int64_t(modulusBits(request.primes, chain.levels[last - depth]));
  return std::move(error) << "; lower "
                          << (request.scaleBits ? "scale-bits" : "--precision")
                          << ", or use other primes";
}

/// Plans the function with the rotation keys that it has. If only
/// `max-key-bytes` stands in the way, returns a null plan and sets
/// `leastKeyBytes` to the smallest keys found.
static FailureOr<PlanAttr> findPlan(func::FuncOp function,
                                    const LevelAssigner &assigner,
                                    const PlanRequest &request,
                                    uint64_t &leastKeyBytes) {
  Location loc = function.getLoc();
  unsigned least = std::max(
      rt::kMinLogN, llvm::Log2_32(assigner.getTrace().getMostSlots()) + 1);
  if (request.logN != 0 && request.logN < least)
    return emitError(loc, "log-n=")
           << request.logN << " has too few slots; the program needs " << least;
  unsigned first = request.logN ? request.logN : least;
  unsigned last = request.logN ? request.logN : rt::kMaxLogN;

  std::string noBootstrap = whyNoBootstrap(request, last);
  BootstrapOp written = assigner.findBootstrap();
  if (written && !noBootstrap.empty())
    return emitError(written.getLoc(), "cannot bootstrap: ") << noBootstrap;
  unsigned depth = assigner.getDepth();
  bool isAsked = written || (request.levels != 0 && depth > request.levels &&
                             noBootstrap.empty());

  unsigned firstBootstrapped = first;
  while (noBootstrap.empty() &&
         !whyNoBootstrap(request, firstBootstrapped).empty())
    ++firstBootstrapped;
  // A secure ring below 2^16 leaves about three levels between bootstraps, and
  // so cannot pay for a long, deep program.
  if (request.security != 0 && depth > kMostDirectDepth &&
      isLongAndStraight(assigner.getTrace()))
    firstBootstrapped = std::max(firstBootstrapped, std::min(last, 16U));
  auto run = [&](Search &search) -> LogicalResult {
    auto runDirect = [&] {
      return !isAsked && depth < kMaxPrimes ? search.direct.run(first, last)
                                            : success();
    };
    if (depth > kMostDirectDepth && noBootstrap.empty())
      return failure(failed(search.bootstrapped.run(firstBootstrapped, last)) ||
                     (!search.bootstrapped.best && failed(runDirect())));
    if (failed(runDirect()))
      return failure();
    bool mayPay = search.direct.best
                      ? search.direct.best->plan.getLevels().size() >
                            kLeastDepthToBootstrap
                      : !search.direct.isOutOfReach;
    return noBootstrap.empty() && mayPay
               ? search.bootstrapped.run(firstBootstrapped, last)
               : success();
  };

  // Prefer a plan that is precise even for the smallest results, which
  // decryption then never refuses. Settle for the usual results only if that
  // saves a bootstrap, or if no such plan exists.
  Search smallest(assigner, request, ErrorUnit::Smallest);
  Search usual(assigner, request, ErrorUnit::Usual);
  if (failed(run(smallest)))
    return failure();
  bool isSettled = smallest.countBootstraps() == 0 ||
                   smallest.direct.hasOneUnit ||
                   smallest.bootstrapped.hasOneUnit;
  if (!isSettled && failed(run(usual)))
    return failure();
  const Search &chosen =
      isSettled || !usual.savesBootstraps(smallest) ? smallest : usual;
  if (const Candidate *best = chosen.getBest())
    return best->plan;

  const auto &[direct, bootstrapped] = chosen;
  leastKeyBytes = std::min(direct.leastKeyBytes, bootstrapped.leastKeyBytes);
  if (leastKeyBytes != UINT64_MAX)
    return PlanAttr();
  if (direct.isOutOfReach || bootstrapped.isOutOfReach)
    return refusePrecision(loc, assigner, request,
                           bootstrapped.isOutOfReach ? bootstrapped : direct,
                           bootstrapped.isOutOfReach);
  if (direct.missedGadget && !request.primes.empty())
    return emitError(loc, request.gadget.explainFailure());
  if (!request.primes.empty())
    return refusePrimes(assigner, direct.getWidths(), request);
  if (isAsked)
    return emitError(written ? written.getLoc() : loc, "no ring up to N = 2^")
           << last
           << " has room for a bootstrap and for the levels, scale and dnum "
              "asked for";
  return refuseDepth(assigner.assign(direct.getWidths(), nullptr), request,
                     last,
                     noBootstrap.empty() ? "that leaves no room for a bootstrap"
                                         : noBootstrap);
}

FailureOr<PlanAttr> findPlan(func::FuncOp function,
                             const PlanRequest &request) {
  for (size_t keys = countRotationKeys(function);;) {
    OwningOpRef<func::FuncOp> trial = function.clone();
    composeRotations(*trial, keys);
    FailureOr<LevelAssigner> assigner = LevelAssigner::create(*trial);
    if (failed(assigner))
      return failure();
    uint64_t bytes = 0;
    FailureOr<PlanAttr> plan = findPlan(*trial, *assigner, request, bytes);
    if (failed(plan) || *plan) {
      function.getBody().takeBody(trial->getBody());
      return plan;
    }

    if (keys <= 1)
      return emitError(function.getLoc(), "max-key-bytes=")
             << request.maxKeyBytes << " is too small: the keys need at least "
             << bytes;
    keys = std::clamp<size_t>(double(keys) * request.maxKeyBytes / bytes, 1,
                              keys - 1);
  }
}

} // namespace weft::ckks
