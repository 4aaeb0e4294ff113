// Searches for a function's plan: its ring, its level chain, and its *widths*,
// the bits of a rescaled value (`value_bits`) and of a plaintext
// (`plain_bits`).

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_PLANNER_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_PLANNER_H

#include "PlannedFunction.h"
#include "weft/Params/Presets.h"
#include "weft/Params/Representation.h"
#include "weft/Params/Target.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace weft::ckks {

/// What the user has fixed. Zero leaves a number to the search.
struct PlanRequest {
  Target target = Target::Avx2;
  unsigned precision = 0;
  /// Whether the precision was derived from `--agreement`.
  bool hasAgreement = false;
  unsigned security = 0;

  unsigned logN = 0;
  /// The primes of Q, if the user gave them. `logN` is then fixed too.
  SmallVector<uint64_t> primes;
  GadgetRequest gadget;
  uint64_t maxKeyBytes = 0;
  /// The word sizes to try.
  SmallVector<unsigned, 2> words;
  SmallVector<ChainKind, 2> chains;
  /// The width of a rescaled value.
  unsigned scaleBits = 0;
  /// The orders of bootstrapping to try: true for slim, false for standard.
  /// Empty if the program may not bootstrap.
  SmallVector<bool, 2> orders{};
  /// The levels between two bootstraps.
  unsigned levels = 0;
  /// The precision of a bootstrap.
  unsigned bootstrapBits = 0;
  const Representation *representation =
      &Representation::get(Representation::Kind::Residues);
};

/// The cheapest plan that meets `request`. Fails, with a diagnostic, if no ring
/// can hold the function. If no dnum keeps the keys within their bound, the
/// function is rewritten to use fewer rotation keys. So is a classifier whose
/// keys are large, if that costs little time.
FailureOr<PlannedFunction> findPlan(func::FuncOp function,
                                    const PlanRequest &request);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_PLANNER_H
