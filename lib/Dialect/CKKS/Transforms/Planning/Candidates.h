// Builds and prices the plans for one ring degree and one choice of the bits in
// values and plaintexts.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_CANDIDATES_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_CANDIDATES_H

#include "Dialect/CKKS/Transforms/Levels/AssignLevels.h"
#include "Planner.h"
#include "weft/Cost/Cost.h"
#include "weft/Cost/Pricing.h"

#include <map>

namespace weft::ckks {

/// The choices that determine a plan that bootstraps.
struct Design {
  unsigned word;
  ChainKind chain;
  bool isSlim;
  /// The most layers of the DFT in one level of CoeffsToSlots, and of
  /// SlotsToCoeffs.
  unsigned toSlotsLayers;
  unsigned toCoefficientsLayers;
  /// The levels between two bootstraps.
  unsigned levels;
  unsigned babySteps;

  auto operator<=>(const Design &) const = default;
};

struct Candidate {
  PlanAttr plan;
  Assignment assignment;
  /// The predicted microseconds, with a penalty for keys.
  double price = 0;
  ProgramPrice cost{};
  Design design{};
  /// Empty until the planner has simulated the candidate.
  ErrorEstimate errors{};
};

/// Whether a program is long and has no loop, as a deep network is. The best
/// levels between its bootstraps then depend on its shape alone, and not on
/// which plans keep a loop rolled.
inline bool isLongAndStraight(const Trace &trace) {
  return trace.loops.empty() && trace.steps.size() > 1 << 13;
}

class CandidateSearch {
public:
  /// `bits` is the precision of a bootstrap. No plan has a number of levels
  /// between bootstraps that is among `skipped`.
  CandidateSearch(const LevelAssigner &assigner, const PlanRequest &request,
                  unsigned logN, Widths widths, unsigned bits,
                  ArrayRef<unsigned> skipped)
      : assigner(assigner), request(request), logN(logN), widths(widths),
        bits(bits), skipped(skipped) {}

  /// The cheapest plan that holds the whole program without a bootstrap.
  std::optional<Candidate> findDirect();
  /// The cheapest plan that bootstraps. A long, straight program keeps the
  /// design that an `earlier` search with other widths chose, if that still
  /// fits. With `keepsLevels`, any program keeps that design's levels.
  std::optional<Candidate> findBootstrapped(std::optional<Design> earlier,
                                            bool keepsLevels);

  /// The smallest size of keys among the plans that exceeded `max-key-bytes`.
  std::optional<uint64_t> getLeastKeyBytes() const { return leastKeyBytes; }
  /// Whether a plan was dropped because no gadget suits it.
  bool missedGadget() const { return hasMissedGadget; }

private:
  Ring getRing(unsigned word) const {
    return {logN, {}, word, request.security};
  }
  LevelBudget getBudget(unsigned levels) const {
    return {levels, logN, 1U << (logN - 1), bits};
  }
  bool isLongAndStraight() const {
    return ckks::isLongAndStraight(assigner.getTrace());
  }
  /// Whether the program is so long that only a few designs can be tried.
  bool isLong() const {
    return isLongAndStraight() || assigner.getTrace().steps.size() > 1 << 14;
  }
  /// The program's levels as assigned without real primes, with `levels` levels
  /// between bootstraps, or with no bootstrap for 0. It shows what a chain must
  /// provide.
  const Assignment &getIdeal(unsigned levels);
  /// Prices the plan, and keeps it if it is the cheapest so far. Returns its
  /// price, or infinity if no keys suit it.
  double offer(PlanAttr plan, Assignment assignment, const Workload &workload);
  /// Offers the plan with this chain. If the program overflows the chain,
  /// returns what the program would need instead.
  std::optional<LevelDemand> tryChain(const LevelChain &chain);
  void tryDirect(unsigned word, ChainKind kind);
  void tryGivenPrimes(unsigned word);
  double tryDesign(const Design &design);
  /// The levels between bootstraps that are worth a try, from `most` down.
  SmallVector<unsigned> listLevels(unsigned most) const;
  /// Tries `design` with fewer and fewer levels between bootstraps, while that
  /// might pay.
  void tryLevels(Design design);
  /// The cheapest design tried so far with this word size and kind of chain.
  std::optional<Design> findCheapest(unsigned word, ChainKind kind) const;
  /// Improves on `start` one choice at a time: the order, the DFT layers in a
  /// level, the baby steps, and the levels between bootstraps.
  void refine(Design start);
  void tryDesigns();
  /// Whether so many levels between bootstraps cost far more than others did,
  /// with the word size and the kind of chain that were tried first.
  bool isHopeless(unsigned levels) const;

  const LevelAssigner &assigner;
  const PlanRequest &request;
  unsigned logN;
  Widths widths;
  unsigned bits;
  ArrayRef<unsigned> skipped;
  /// The only levels between bootstraps to try, or 0 for any.
  unsigned fixedLevels = request.levels;
  std::map<unsigned, Assignment> ideals;
  std::map<Design, double> prices;
  /// The finite prices by levels, of the first designs that had any.
  std::map<unsigned, double> firstPrices;
  std::optional<Candidate> best;
  std::optional<uint64_t> leastKeyBytes;
  bool hasMissedGadget = false;
};

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_CANDIDATES_H
