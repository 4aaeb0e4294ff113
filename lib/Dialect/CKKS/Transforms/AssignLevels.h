// Rewrites a function so that every ciphertext has a level and a scale.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_ASSIGNLEVELS_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_ASSIGNLEVELS_H

#include "LevelBuilder.h"
#include "ScalePolicy.h"

namespace weft::ckks {

struct Assignment {
  /// A detached copy of the function. It is valid IR only if the chain that it
  /// was made for meets the demand.
  OwningOpRef<func::FuncOp> function;
  LevelDemand demand;
  /// For each depth, the first operation to reach it.
  SmallVector<Location> reached;

  /// The first depth at which a value could overflow, or which the chain lacks.
  std::optional<unsigned> findOverflow(const LevelChain &chain) const;
};

/// Holds the analyses of a function without levels, to try several plans on it.
class LevelAssigner {
public:
  static FailureOr<LevelAssigner> create(func::FuncOp function);

  /// `chain` may be null, to learn what a chain would have to provide.
  Assignment assign(Widths widths, const LevelChain *chain) const;

private:
  LevelAssigner(func::FuncOp function, Ranges analysis)
      : function(function), ranges(std::move(analysis)),
        policy(function, ranges) {}

  func::FuncOp function;
  Ranges ranges;
  ScalePolicy policy;
};

/// Whether a function's ciphertexts already have levels.
bool isManaged(func::FuncOp function);

/// Records the range of each result on the function.
void annotateResults(func::FuncOp function, const Ranges &ranges);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_ASSIGNLEVELS_H
