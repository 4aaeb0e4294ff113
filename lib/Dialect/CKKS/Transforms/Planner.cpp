#include "Planner.h"

#include "AssignLevels.h"
#include "ComposeRotations.h"
#include "Workload.h"
#include "weft/Analysis/Ciphertexts.h"
#include "weft/Interpreter/Precision.h"
#include "weft/detail/Security.h"

#include <cmath>

namespace weft::ckks {
namespace {

/// The encoder is good to 106 bits.
constexpr unsigned kMaxWidth = 100;

/// Below this, the products of errors with each other are negligible.
constexpr double kLinearError = 0x1p-6;

struct Probe {
  Widths widths;
  unsigned logN;
  RelativeError error;
};

struct Candidate {
  LevelChain chain;
  Assignment assignment;
  Widths widths;
  double microseconds = 0;
};

class Planner {
public:
  Planner(func::FuncOp function, const LevelAssigner &assigner,
          const PlanRequest &request)
      : function(function), assigner(assigner), request(request),
        // Three bits are left for the rounding that hides the noise, and for
        // runs that are worse than the simulated ones.
        budget(std::exp2(-(request.precision + 3.0))),
        widths{request.precision + 8, request.precision + 4} {}

  /// Gives a null plan if only the bound on the keys stands in the way.
  FailureOr<PlanAttr> run() {
    unsigned least =
        std::max(rt::kMinLogN, llvm::Log2_32(getMostSlots(function)) + 1);
    if (request.logN != 0 && request.logN < least)
      return emitError(function.getLoc(), "log-n=")
             << request.logN << " has too few slots; the program needs "
             << least;
    unsigned logN = request.logN ? request.logN : least;
    unsigned last = request.logN ? request.logN : rt::kMaxLogN;

    // Nothing reaches the precision with less than the first widths, so a ring
    // that is far too small is passed over without a simulation.
    ideal = assigner.assign(widths, nullptr);
    double leastBits = ideal.demand.totalBits();
    std::optional<Candidate> best;
    for (; !best && logN <= last; ++logN)
      if (leastBits <= getRing(logN, 64).spareBits() &&
          failed(improve(best, logN)))
        return failure();
    // Twice the degree can pay for itself with fewer digits.
    if (best && logN <= last && failed(improve(best, logN)))
      return failure();

    if (best)
      return PlanAttr::get(function.getContext(), best->chain,
                           best->widths.value, best->widths.plain,
                           request.precision);
    if (leastKeyBytes)
      return PlanAttr();
    return refuse(last);
  }

  /// The smallest keys of the plans that were dropped for their keys.
  uint64_t getLeastKeyBytes() const { return *leastKeyBytes; }

private:
  Ring getRing(unsigned logN, unsigned word) const {
    return {logN, {}, word, request.security};
  }

  /// Replaces `best` if a plan with this ring is cheaper and precise enough.
  LogicalResult improve(std::optional<Candidate> &best, unsigned logN) {
    if (failed(calibrate(logN)))
      return failure();
    // The primes change the scales a little, so the result is checked.
    for (;;) {
      ideal = assigner.assign(widths, nullptr);
      std::optional<Candidate> candidate = findCheaper(logN, best);
      if (!candidate)
        return success();
      FailureOr<RelativeError> error = estimateError(
          *candidate->assignment.function, logN, candidate->chain.levels);
      if (failed(error))
        return failure();
      if (isWithinBudget(*error)) {
        best = std::move(candidate);
        return success();
      }
      if (failed(adjustWidths(*error, /*mayNarrow=*/false)))
        return failure();
    }
  }

  bool isWithinBudget(RelativeError error) const {
    return error.noise + error.rounding <= budget;
  }

  /// Each kind of error halves with a bit of its width, and gets half the
  /// budget.
  LogicalResult adjustWidths(RelativeError error, bool mayNarrow) {
    auto adjust = [&](unsigned &width, double part, unsigned least) {
      double step =
          std::clamp<double>(std::ceil(std::log2(2 * part / budget)),
                             mayNarrow ? -1.0 * kMaxWidth : 0, kMaxWidth);
      width = std::max<int>(width + step, least);
    };
    adjust(widths.value, error.noise, request.precision + 8);
    adjust(widths.plain, error.rounding, request.precision + 4);
    if (std::max(widths.value, widths.plain) <= kMaxWidth)
      return success();
    return emitError(function.getLoc(), "a precision of ")
           << request.precision
           << " bits is out of reach: the program amplifies errors too much; "
              "lower --precision, or narrow the ranges with he.range";
  }

  /// Sets the widths that a ring is expected to need. One simulation with
  /// widths to spare, where errors are linear, serves for all rings.
  LogicalResult calibrate(unsigned logN) {
    for (unsigned spare = 16; !probe; spare += 16) {
      widths = {request.precision + spare + 12, request.precision + spare};
      FailureOr<RelativeError> error =
          estimateError(*assigner.assign(widths, nullptr).function, logN, {});
      if (failed(error))
        return failure();
      if (error->noise + error->rounding < kLinearError ||
          widths.value >= kMaxWidth)
        probe = Probe{widths, logN, *error};
    }
    // Noise grows with the square root of N. The margin covers what real primes
    // change, so that the final check seldom fails.
    constexpr double margin = 1.4;
    widths = probe->widths;
    return adjustWidths(
        {margin * probe->error.noise * std::exp2((logN - probe->logN) / 2.0),
         margin * probe->error.rounding},
        /*mayNarrow=*/true);
  }

  std::optional<Candidate> price(LevelChain chain, Assignment assignment) {
    for (const DnumCandidate &dnum :
         priceDnums(getWorkload(*assignment.function, chain), chain.ring,
                    request.target, request.dnum)) {
      if (dnum.fits(request.maxKeyBytes))
        return Candidate{std::move(chain), std::move(assignment), widths,
                         dnum.microseconds};
      leastKeyBytes =
          std::min(dnum.keyBytes, leastKeyBytes.value_or(UINT64_MAX));
    }
    return std::nullopt;
  }

  std::optional<Candidate> buildCandidate(const Ring &ring, ChainKind kind) {
    LevelDemand demand = ideal.demand;
    // Levels that are not nested can ask for a little more than ideal ones.
    for (int attempt = 0; attempt < 3 && demand.totalBits() <= ring.spareBits();
         ++attempt) {
      std::optional<LevelChain> chain = buildChain(ring, demand, kind);
      if (!chain)
        break;
      Assignment assignment = assigner.assign(widths, &*chain);
      if (!assignment.findOverflow(*chain))
        return price(std::move(*chain), std::move(assignment));
      demand.merge(assignment.demand);
    }
    return std::nullopt;
  }

  /// The cheapest word size and chain for the widths, if it beats `rival`.
  std::optional<Candidate> findCheaper(unsigned logN,
                                       const std::optional<Candidate> &rival) {
    std::optional<Candidate> best;
    double toBeat = rival ? rival->microseconds : INFINITY;
    for (unsigned word : request.words)
      for (ChainKind kind : request.chains)
        if (std::optional<Candidate> candidate =
                buildCandidate(getRing(logN, word), kind);
            candidate && candidate->microseconds < toBeat) {
          toBeat = candidate->microseconds;
          best = std::move(candidate);
        }
    return best;
  }

  /// Points at the operation where the modulus runs out.
  InFlightDiagnostic refuse(unsigned logN) const {
    const LevelDemand &demand = ideal.demand;
    double limit = getRing(logN, request.words.back()).spareBits();
    if (request.dnum != 0 && demand.totalBits() <= limit)
      return emitError(function->getLoc(), "no ring suits dnum=")
             << request.dnum << ": it must be at most the number of primes, "
             << "and large enough for the special primes to be secure";

    size_t depth = 0;
    for (double spent = 0; depth < demand.divisorBits.size() &&
                           spent + demand.capacityBits[depth] <= limit;)
      spent += demand.divisorBits[depth++];
    InFlightDiagnostic error = emitError(ideal.reached[depth]);
    error << "the program is too deep: its depth of "
          << demand.divisorBits.size() << " at " << request.precision
          << " bits of precision needs a modulus "
          << "of at least " << int64_t(demand.totalBits())
          << " bits and primes for key switching, but ";
    if (request.security != 0)
      error << request.security << "-bit security allows ";
    else
      error << "there are primes for at most ";
    error << int64_t(limit) << " bits at N = 2^" << logN;
    if (request.logN != 0)
      error << ", which log-n asks for";
    return error;
  }

  func::FuncOp function;
  const LevelAssigner &assigner;
  const PlanRequest &request;
  double budget;
  Widths widths;
  /// What `widths` ask of a chain.
  Assignment ideal;
  std::optional<Probe> probe;
  std::optional<uint64_t> leastKeyBytes;
};

} // namespace

FailureOr<PlanAttr> findPlan(func::FuncOp function,
                             const PlanRequest &request) {
  for (size_t keys = countRotationKeys(function);;) {
    OwningOpRef<func::FuncOp> trial = function.clone();
    composeRotations(*trial, keys);
    FailureOr<LevelAssigner> assigner = LevelAssigner::create(*trial);
    if (failed(assigner))
      return failure();
    Planner planner(*trial, *assigner, request);
    FailureOr<PlanAttr> plan = planner.run();
    if (failed(plan) || *plan) {
      function.getBody().takeBody(trial->getBody());
      return plan;
    }

    uint64_t bytes = planner.getLeastKeyBytes();
    if (keys <= 1)
      return emitError(function.getLoc(), "max-key-bytes=")
             << request.maxKeyBytes << " is too small: the keys need at least "
             << bytes;
    keys = std::clamp<size_t>(double(keys) * request.maxKeyBytes / bytes, 1,
                              keys - 1);
  }
}

} // namespace weft::ckks
