// Rewrites a function so that every ciphertext has a level and a scale.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_ASSIGNLEVELS_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_ASSIGNLEVELS_H

#include "Dialect/CKKS/Transforms/BootstrapPlacement/Placement.h"
#include "LevelBuilder.h"
#include "LevelConsumption.h"

#include <map>

namespace weft::ckks {

struct Assignment {
  /// A detached copy of the function, with levels and scales. It is valid IR
  /// only if the level chain that it was made for meets `demand`.
  OwningOpRef<func::FuncOp> function;
  /// Where its bootstraps are.
  Placement placement;
  LevelDemand demand;
  /// For each depth, the location of the first operation that reaches it.
  SmallVector<Location> reached;
  BootstrapSizes sizes;
  /// The slots of the largest bootstrap, or 0 if there is none.
  uint32_t bootstrapSlots = 0;
  /// The depth of each of the function's results, guards included.
  SmallVector<unsigned> resultDepths;

  /// The first depth at which a value could overflow its modulus, or which the
  /// chain or the budget does not have. None if the function fits.
  std::optional<unsigned> findOverflow(const LevelChain &chain,
                                       LevelBudget budget) const;
};

/// Assigns levels and scales to a function that has none. It keeps the
/// analyses, so that the planner can try many level chains cheaply.
class LevelAssigner {
public:
  static FailureOr<LevelAssigner> create(func::FuncOp function);

  /// With a null `chain`, the result's `demand` says what a chain would have to
  /// provide. A function that needs bootstraps needs a `budget`.
  Assignment assign(Widths widths, const LevelChain *chain,
                    LevelBudget budget = {}) const;

  /// The levels that `plan` gives, with the bootstraps at the function's sites
  /// if it has any. Fails, with a diagnostic, if the function does not fit.
  FailureOr<Assignment> assign(PlanAttr plan) const;

  /// About how many bootstraps `assign` would place, at a fraction of its cost.
  size_t countBootstraps(Widths widths, LevelBudget budget) const;

  func::FuncOp getFunction() const { return function; }
  const Trace &getTrace() const { return trace; }
  /// The multiplicative depth of the function, counted from its arguments or
  /// from a bootstrap that was written by hand.
  unsigned getDepth() const;
  /// The fewest levels that a plan must have between two bootstraps: no
  /// bootstrap can go inside a guard's term.
  unsigned getLeastLevels() const;
  /// The value with the widest range, and its bound, if that is over 256 times
  /// the arguments' bound. Interval analysis has then probably overestimated
  /// it, and a refusal suggests a promise there.
  std::optional<std::pair<Value, double>> findRunaway() const;
  /// The first bootstrap that was written by hand, or null.
  BootstrapOp findBootstrap() const;

private:
  LevelAssigner(func::FuncOp function, Trace steps, const Ranges &promised,
                Ranges trusted);

  Assignment rewrite(Placement placement, Widths widths,
                     const LevelChain *chain, LevelBudget budget,
                     LevelConsumption::Counts &counts) const;
  /// What a trial run without any bootstrap shows: how often the sums
  /// consume a level, and the depth at which the guards are best added up.
  struct Trial {
    LevelConsumption rates;
    unsigned guardDepth = 0;
  };
  const Trial &getTrial(Widths widths) const;

  func::FuncOp function;
  Trace trace;
  Ranges ranges;
  ScalePolicy policy;
  LevelConsumption products;
  /// The trial for each pair of `Widths::value` and `Widths::plain`.
  mutable std::map<std::pair<unsigned, unsigned>, Trial> trials;
};

/// Whether a function's ciphertexts already have levels.
bool isManaged(func::FuncOp function);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_ASSIGNLEVELS_H
