// Finds, ring by ring, the narrowest widths at which a plan is precise enough.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_WIDTHSEARCH_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_WIDTHSEARCH_H

#include "Candidates.h"
#include "weft/Interpreter/Precision.h"

namespace weft::ckks {

/// Searches for the cheapest plan that is precise enough, either among the
/// plans that bootstrap or among those that do not.
class WidthSearch {
public:
  WidthSearch(const LevelAssigner &assigner, const PlanRequest &request,
              ErrorUnit unit, bool bootstraps);

  /// Tries the ring degrees from 2^logN up to 2^last, until one has a plan.
  LogicalResult run(unsigned logN, unsigned last);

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
  unsigned getBootstrapBits(unsigned logN) const;

  /// The errors as a fraction of the unit that this search plans for.
  Errors relate(const ErrorEstimate &errors);

  /// Replaces `best` if a plan with this ring is cheaper and precise enough.
  LogicalResult improve(unsigned logN);

  /// The precision of the most precise bootstrap that the ring allows.
  unsigned getMostBootstrapBits(unsigned logN) const;

  /// Finds the cheapest plan whose levels between bootstraps are not among
  /// `skipped`, simulates it, and adjusts the widths until it is just precise
  /// enough, or dearer than `best`. Returns the last design that it simulated.
  /// `start` is the widths at which designs were compared.
  FailureOr<std::optional<Design>> fitWidths(unsigned logN, Widths &start,
                                             ArrayRef<unsigned> skipped);

  /// Whether wider values or plaintexts may yet bring `error` within the
  /// budget. If the bootstrap's precision `isCapped`, wider values get one try.
  bool canWiden(Errors error, bool isCapped);

  /// Takes back the bits that the best plan, which has this `error`, does not
  /// need. Returns whether the narrower widths are worth a try.
  bool narrowWidths(Errors error);

  /// Sets the widths so that noise and plaintext rounding share the error
  /// budget. Noise halves with each bit of the values' width, and rounding with
  /// each bit of the plaintexts'.
  void adjustWidths(Errors error, bool mayNarrow);

  /// Sets the widths that a ring is expected to need. They are extrapolated
  /// from the *probe*: one simulation with generous widths, which serves for
  /// all rings.
  LogicalResult calibrate(unsigned logN);

  struct Probe {
    Widths widths;
    unsigned logN;
    Errors error;
  };

  const LevelAssigner &assigner;
  const PlanRequest &request;
  ErrorUnit unit;
  bool bootstraps;
  bool hasSamples;
  /// The largest error allowed in a result, relative to its unit.
  double budget;
  /// No plan in this ring is narrower. It rises once a simulation diverges.
  Widths leastWidths;
  Widths widths;
  std::optional<Probe> probe;
  bool wasCapped = false;
};

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_WIDTHSEARCH_H
