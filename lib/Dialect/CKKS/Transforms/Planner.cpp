#include "Planner.h"

#include "AssignLevels.h"
#include "weft/Analysis/Cost.h"
#include "weft/Interpreter/Precision.h"
#include "weft/detail/NumberTheory.h"
#include "weft/detail/Security.h"

#include <cmath>

namespace weft::ckks {
namespace {

/// The encoder is good to 106 bits.
constexpr unsigned kMaxWidth = 100;

struct Candidate {
  LevelChain chain;
  Assignment assignment;
  double microseconds = 0;
};

} // namespace

/// What the function will do once rotations of one value share their ModUp.
static Workload getWorkload(func::FuncOp function, const LevelChain &chain) {
  Workload workload;
  DenseSet<Value> decomposed;
  for (Operation &op : function.front()) {
    if (!isa<CKKSDialect>(op.getDialect()) || isa<ZeroOp>(op))
      continue;
    BasisRef from =
        chain.levels[getCiphertextType(op.getOperand(0)).getLevel()];
    BasisRef to = chain.levels[getCiphertextType(op.getResult(0)).getLevel()];
    bool switchesKeys = isa<RotateOp, ConjugateOp, RelinearizeOp>(op);
    if (switchesKeys) {
      if (decomposed.insert(op.getOperand(0)).second)
        workload.addModUp(from);
      uint32_t galois =
          isa<ConjugateOp>(op) ? rt::conjugationElement(chain.ring.logN) : 0;
      if (auto rotate = dyn_cast<RotateOp>(op))
        galois = rt::rotationElement(rotate.getSteps(), chain.ring.logN);
      workload.addKeyProduct(from, galois);
    }
    for (int part = 0; part < 2; ++part) {
      if (switchesKeys)
        workload.addModDown(from, to);
      else if (isa<RescaleOp>(op))
        workload.addRescale(from, to);
      else
        workload.addPointwise(to.size());
    }
  }
  return workload;
}

static unsigned getLeastLogN(func::FuncOp function) {
  unsigned logN = rt::kMinLogN;
  auto hold = [&](TypeRange types) {
    for (Type type : types)
      if (auto ciphertext = dyn_cast<CiphertextType>(type))
        logN = std::max(logN, llvm::Log2_32(ciphertext.getSlots()) + 1);
  };
  hold(function.getArgumentTypes());
  function.walk([&](Operation *op) { hold(op->getResultTypes()); });
  return logN;
}

namespace {

class Planner {
public:
  Planner(func::FuncOp function, const LevelAssigner &assigner,
          const PlanRequest &request)
      : function(function), assigner(assigner), request(request),
        // Three bits are left for the rounding that hides the noise, and for
        // runs that are worse than the simulated ones.
        budget(std::exp2(-(request.precision + 3.0))),
        widths{request.precision + 8, request.precision + 4} {}

  FailureOr<PlanAttr> run() {
    unsigned least = getLeastLogN(function);
    if (request.logN != 0 && request.logN < least)
      return emitError(function.getLoc(), "log-n=")
             << request.logN << " has too few slots; the program needs "
             << least;
    unsigned last = request.logN ? request.logN : rt::kMaxLogN;

    // Nothing reaches the precision with less than these widths, so a program
    // that is far too deep is refused without being simulated.
    Assignment ideal = assigner.assign(widths, nullptr);
    if (ideal.demand.totalBits() > getRing(last, 64).spareBits())
      return refuse(ideal, last);
    double leastBits = ideal.demand.totalBits();

    for (unsigned logN = request.logN ? request.logN : least; logN <= last;
         ++logN) {
      if (leastBits > getRing(logN, 64).spareBits())
        continue;
      if (failed(calibrate(logN)))
        return failure();
      // The primes change the scales a little, so the result is checked.
      for (;;) {
        ideal = assigner.assign(widths, nullptr);
        std::optional<Candidate> best = findCheapest(logN, ideal.demand);
        if (!best)
          break;
        FailureOr<RelativeError> error =
            estimateError(*best->assignment.function, logN, best->chain.levels);
        if (failed(error))
          return failure();
        if (isWithinBudget(*error))
          return PlanAttr::get(function.getContext(), best->chain, widths.value,
                               widths.plain, request.precision);
        if (failed(adjustWidths(*error, /*mayNarrow=*/false)))
          return failure();
      }
    }
    return refuse(ideal, last);
  }

private:
  Ring getRing(unsigned logN, unsigned word) const {
    return {logN, {}, word, request.security};
  }

  bool isWithinBudget(RelativeError error) const {
    return error.noise + error.rounding <= budget;
  }

  /// Each kind of error halves with a bit of its width, and gets half the
  /// budget.
  LogicalResult adjustWidths(RelativeError error, bool mayNarrow) {
    auto adjust = [&](unsigned &width, double part, unsigned least) {
      // An error that is no longer small grows faster than that, so steps are
      // bounded.
      double step = std::clamp(std::ceil(std::log2(2 * part / budget)),
                               mayNarrow ? -32.0 : 0.0, 16.0);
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

  /// Widens until the precision is met, and then tries narrowing once.
  LogicalResult calibrate(unsigned logN) {
    for (bool narrowed = false;;) {
      FailureOr<RelativeError> error =
          estimateError(*assigner.assign(widths, nullptr).function, logN, {});
      if (failed(error))
        return failure();
      bool isMet = isWithinBudget(*error);
      if (isMet && narrowed)
        return success();
      Widths tried = widths;
      if (failed(adjustWidths(*error, isMet)))
        return failure();
      if (isMet && widths.value >= tried.value && widths.plain >= tried.plain) {
        widths = tried;
        return success();
      }
      narrowed |= isMet;
    }
  }

  std::optional<Candidate> buildCandidate(const Ring &ring, ChainKind kind,
                                          LevelDemand demand) const {
    // Levels that are not nested can ask for a little more than ideal ones.
    for (int attempt = 0; attempt < 3; ++attempt) {
      if (demand.totalBits() > ring.spareBits())
        break;
      std::optional<LevelChain> chain = buildChain(ring, demand, kind);
      if (!chain)
        break;
      Assignment assignment = assigner.assign(widths, &*chain);
      if (assignment.findOverflow(*chain)) {
        demand.merge(assignment.demand);
        continue;
      }
      auto dnums = priceDnums(getWorkload(*assignment.function, *chain),
                              chain->ring, request.target, request.dnum);
      if (dnums.empty())
        break;
      return Candidate{std::move(*chain), std::move(assignment),
                       dnums.front().microseconds};
    }
    return std::nullopt;
  }

  std::optional<Candidate> findCheapest(unsigned logN,
                                        const LevelDemand &demand) const {
    std::optional<Candidate> best;
    for (ChainKind kind : request.chains) {
      std::optional<Candidate> candidate =
          buildCandidate(getRing(logN, request.word), kind, demand);
      if (candidate && (!best || candidate->microseconds < best->microseconds))
        best = std::move(candidate);
    }
    return best;
  }

  /// Points at the operation where the modulus runs out.
  InFlightDiagnostic refuse(const Assignment &ideal, unsigned logN) const {
    const LevelDemand &demand = ideal.demand;
    double limit = getRing(logN, request.word).spareBits();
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
    return error;
  }

  func::FuncOp function;
  const LevelAssigner &assigner;
  const PlanRequest &request;
  double budget;
  Widths widths;
};

} // namespace

FailureOr<PlanAttr> findPlan(func::FuncOp function,
                             const PlanRequest &request) {
  FailureOr<LevelAssigner> assigner = LevelAssigner::create(function);
  if (failed(assigner))
    return failure();
  return Planner(function, *assigner, request).run();
}

} // namespace weft::ckks
