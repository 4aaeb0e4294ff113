// Recognizes sorts and their kin, and keeps only the places that are used.

#ifndef WEFT_LIB_IMPORT_SORTS_H
#define WEFT_LIB_IMPORT_SORTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// A comparison of floats or of signed integers.
struct Comparison {
  /// None unless `truth` is `lhs` <, <=, > or >= `rhs`.
  static std::optional<Comparison> match(Value truth, Value lhs, Value rhs);

  bool isGreater;
  bool isStrict;
};

/// Whether `tensor` is a fill or a splat that no element can lose to in a
/// maximum, or in a minimum.
bool isFilledWithIdentity(Value tensor, bool ofMaximum);

/// Whether `value` is a `linalg.index` of that loop, or a cast of one.
bool isLoopIndex(Value value, uint64_t loop);

/// Writes the index of an argmax or an argmin, which frameworks export as a
/// scan, as an `he.argsort`. Narrows each sort to the places that are sliced
/// from it, as in a top-k or a median.
void simplifySorts(func::FuncOp function);

} // namespace weft

#endif // WEFT_LIB_IMPORT_SORTS_H
