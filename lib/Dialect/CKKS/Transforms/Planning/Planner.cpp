#include "Planner.h"

#include "ComposeRotations.h"
#include "WidthSearch.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Dialect/CKKS/Transforms/Passes.h"
#include "weft/Support/Loops.h"
#include "weft/contract/Security.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace weft::ckks {

namespace {
/// A deeper program is cheaper with bootstraps, even if a ring could hold it.
constexpr unsigned kMostDirectDepth = 80;
/// A plan whose smallest results are precise is given up if it costs this many
/// times as much as one for the usual results.
constexpr double kMostPriceOfSmallest = 1.25;
/// Keys above this size are worth some time: halving them may make an
/// evaluation slower by this factor.
constexpr uint64_t kLargeKeyBytes = 1 << 28;
constexpr double kPriceOfHalvingKeys = 1.5;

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

  std::optional<Candidate> takeBest() {
    return std::move(bootstrapped.best && getBest() == &*bootstrapped.best
                         ? bootstrapped.best
                         : direct.best);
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

  /// Whether `other` has no plan, or one with more or far larger bootstraps.
  bool savesBootstraps(const Search &other) const {
    return !other.getBest() || countBootstraps() < other.countBootstraps() ||
           (getBest() &&
            kMostPriceOfSmallest * getBest()->price < other.getBest()->price);
  }

  WidthSearch direct;
  WidthSearch bootstrapped;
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

constexpr StringLiteral kShallowerMark = "shallower polynomials";

bool asksForShallowerPolynomials(Diagnostic &diagnostic) {
  return llvm::any_of(diagnostic.getMetadata(), [](DiagnosticArgument &mark) {
    return mark.getKind() ==
               DiagnosticArgument::DiagnosticArgumentKind::String &&
           mark.getAsString() == kShallowerMark;
  });
}

/// Marks a refusal that names no precision. A long program is spared the
/// search, so that it is refused quickly.
static void askForShallowerPolynomials(InFlightDiagnostic &error,
                                       const LevelAssigner &assigner,
                                       const PlanRequest &request) {
  if (assigner.getFunction()->hasAttr(kApproximatedAttr) &&
      !request.hasAgreement && assigner.getTrace().steps.size() < 1 << 13)
    error.getUnderlyingDiagnostic()->getMetadata().emplace_back(kShallowerMark);
}

/// Reports that the precision is out of reach, at the value whose range is to
/// blame if there is one.
static InFlightDiagnostic refusePrecision(Location loc,
                                          const LevelAssigner &assigner,
                                          const PlanRequest &request,
                                          const WidthSearch &search,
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
          << ", so promise a narrower one here with he.range, or lower ";
  else
    error << "; narrow the ranges with he.range, or lower ";
  error << (request.hasAgreement ? "--agreement" : "--precision");
  if (search.withinReach > 0 && !request.hasAgreement)
    error << " to about " << *search.withinReach;
  else
    askForShallowerPolynomials(error, assigner, request);
  return error;
}

/// The highest precision below the one asked for that has a plan without
/// bootstraps in a ring of degree 2^logN, or 0.
static unsigned findDirectPrecision(const LevelAssigner &assigner,
                                    PlanRequest request, unsigned logN) {
  auto lower = llvm::seq(1U, request.precision);
  auto hasPlan = [&](unsigned bits) {
    request.precision = bits;
    WidthSearch search(assigner, request, ErrorUnit::Usual,
                       /*bootstraps=*/false);
    return succeeded(search.run(logN, logN)) && search.best;
  };
  return llvm::partition_point(lower, hasPlan) - lower.begin();
}

/// Reports that the program is too deep, at the operation where the modulus
/// runs out.
static InFlightDiagnostic refuseDepth(const LevelAssigner &assigner,
                                      Widths widths, const PlanRequest &request,
                                      unsigned logN, StringRef noBootstrap) {
  Assignment ideal = assigner.assign(widths, nullptr);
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
  unsigned withinReach =
      request.hasAgreement ? 0 : findDirectPrecision(assigner, request, logN);
  InFlightDiagnostic error = emitError(ideal.reached[depth]);
  error << "the program is too deep: with " << demand.divisorBits.size()
        << " rescale(s) at " << request.precision
        << " bits of precision it needs a modulus "
        << "of at least " << int64_t(demand.totalBits()) << " bits"
        << request.representation->explainShortage(ring, atDegree);
  error << ", and " << noBootstrap;
  if (withinReach > 0)
    error << "; lower --precision to about " << withinReach;
  else
    askForShallowerPolynomials(error, assigner, request);
  return error;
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
static FailureOr<PlannedFunction> findPlan(func::FuncOp function,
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
  Search &chosen =
      isSettled || !usual.savesBootstraps(smallest) ? smallest : usual;
  if (std::optional<Candidate> best = chosen.takeBest()) {
    PlannedFunction planned;
    planned.plan = best->plan;
    planned.price = best->cost;
    planned.placement = std::move(best->assignment.placement);
    planned.function = std::move(best->assignment.function);
    planned.errors = best->errors;
    return planned;
  }

  const auto &[direct, bootstrapped] = chosen;
  leastKeyBytes = std::min(direct.leastKeyBytes, bootstrapped.leastKeyBytes);
  if (leastKeyBytes != UINT64_MAX)
    return PlannedFunction();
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
  return refuseDepth(assigner, direct.getWidths(), request, last,
                     noBootstrap.empty() ? "that leaves no room for a bootstrap"
                                         : noBootstrap);
}

/// A small classifier's client spends far longer on uploading its keys than on
/// a query. So this composes its rotations from ever fewer keys, and
/// updates `function` and its plan wherever that pays.
static void tradeTimeForKeys(func::FuncOp function, PlanRequest request,
                             PlannedFunction &planned) {
  auto weigh = [](ProgramPrice price) {
    return price.microseconds *
           std::pow(kPriceOfHalvingKeys, std::log2(price.keyBytes));
  };
  request.logN = planned.plan.getLogN();
  request.words = {planned.plan.getWord()};
  request.orders.clear();
  ScopedDiagnosticHandler silence(function.getContext(), [](Diagnostic &) {});
  OwningOpRef<func::FuncOp> original = function.clone();
  for (size_t keys = countRotationKeys(function) / 2;
       keys > 1 && planned.price.keyBytes > kLargeKeyBytes; keys /= 2) {
    OwningOpRef<func::FuncOp> trial = original->clone();
    composeRotations(*trial, keys);
    FailureOr<LevelAssigner> assigner = LevelAssigner::create(*trial);
    if (failed(assigner))
      return;
    uint64_t bytes = 0;
    FailureOr<PlannedFunction> other =
        findPlan(*trial, *assigner, request, bytes);
    if (failed(other) || weigh(other->price) >= weigh(planned.price))
      continue;
    function.getBody().takeBody(trial->getBody());
    planned = std::move(*other);
  }
}

FailureOr<PlannedFunction> findPlan(func::FuncOp function,
                                    const PlanRequest &request) {
  for (size_t keys = countRotationKeys(function);;) {
    OwningOpRef<func::FuncOp> trial = function.clone();
    composeRotations(*trial, keys);
    FailureOr<LevelAssigner> assigner = LevelAssigner::create(*trial);
    if (failed(assigner))
      return failure();
    uint64_t bytes = 0;
    FailureOr<PlannedFunction> planned =
        findPlan(*trial, *assigner, request, bytes);
    if (failed(planned) || planned->plan) {
      function.getBody().takeBody(trial->getBody());
      if (succeeded(planned) && request.hasAgreement &&
          request.maxKeyBytes == 0 && !planned->plan.getBootstrap() &&
          !isLongAndStraight(assigner->getTrace()))
        tradeTimeForKeys(function, request, *planned);
      return planned;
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
