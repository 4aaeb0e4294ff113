// Bootstrap placement: decides which values of a trace are bootstrapped, to
// what level, and which of them share one bootstrap.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BOOTSTRAPPLACEMENT_PLACEMENT_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BOOTSTRAPPLACEMENT_PLACEMENT_H

#include "Dialect/CKKS/Transforms/Levels/ScalePolicy.h"

namespace weft::ckks {

/// The limits that a plan sets for bootstrap placement.
struct LevelBudget {
  static LevelBudget of(PlanAttr plan);

  /// The levels that may be consumed between two bootstraps, or 0 for a plan
  /// that does not bootstrap.
  unsigned levels = 0;
  unsigned logN = 0;
  /// The most slots that a merged bootstrap may have.
  uint32_t slots = 0;
  /// The precision of a bootstrap.
  unsigned bootstrapBits = 0;
  /// In a plan without bootstraps, the depth at which the guards' terms are
  /// added up. A plan with bootstraps adds them up at the last of its `levels`.
  unsigned guardDepth = 0;
};

/// A trace with bootstraps inserted. Its operands, results and loops are
/// indices into its own `steps`, not into those of the trace.
struct Placement {
  enum class Kind : uint8_t {
    /// A step of the trace, other than a bootstrap.
    Original,
    /// A bootstrap, either placed or written by hand.
    Bootstrap,
    /// A bootstrap whose input is packed into one ciphertext with that of the
    /// step before it, so that one bootstrap serves both.
    Merged,
  };

  struct PlacedStep {
    /// The step of the trace that this copies, or whose value it bootstraps.
    Trace::Id origin;
    SmallVector<Trace::Id, 2> operands;
    Kind kind = Kind::Original;
    /// For a bootstrap, the levels that its result must have left to consume.
    unsigned levels = 0;
  };

  bool hasBootstrap(Trace::Id begin, Trace::Id end) const {
    return std::any_of(
        steps.begin() + begin, steps.begin() + end,
        [](const PlacedStep &step) { return step.kind != Kind::Original; });
  }

  std::vector<PlacedStep> steps;
  SmallVector<Trace::Id> results;
  std::vector<Trace::Loop> loops;
};

/// The multiplicative depth of each step, counted from the inputs or from a
/// bootstrap that was written by hand. `consumption` has the levels that each
/// step itself consumes.
std::vector<uint32_t> findMultiplicativeDepths(const Trace &trace,
                                               ArrayRef<uint8_t> consumption);

/// Inserts bootstraps, as cheaply as it can, so that no path consumes more than
/// `budget.levels` levels without one. `consumption` has the levels that each
/// step consumes. Bootstraps that were written by hand are kept.
Placement placeBootstraps(const Trace &trace, const ScalePolicy &policy,
                          ArrayRef<uint8_t> consumption, LevelBudget budget);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BOOTSTRAPPLACEMENT_PLACEMENT_H
