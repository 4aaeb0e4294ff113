// Rewrites a read at an index that is not known at compile time, as a sum.

#ifndef WEFT_LIB_IMPORT_INTEGERS_GATHERS_H
#define WEFT_LIB_IMPORT_INTEGERS_GATHERS_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "weft/Analysis/Intervals.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// The cases of an index, of which exactly one holds.
struct IndexCases {
  /// A scalar, at hand where the index is used, that tells the cases apart.
  Value key;
  /// For each case, the value that the index has.
  SmallVector<int64_t> indices;
  /// Whether case number `k` holds for a key. The answer has the type `answer`,
  /// which is `i1`, or `f64` for 0 or 1.
  function_ref<Value(ImplicitLocOpBuilder &, Value key, Value k)> holds;
  Type answer;
};

/// Refuses `index`, an operand of a `tensor.extract`, if a value in `range` is
/// out of bounds.
LogicalResult checkBounds(OpOperand &index, Interval range);

/// Rewrites the `tensor.extract` of which `index` is an operand as a sum over
/// the cases, and returns the tensor of those sums.
FailureOr<Value> expandGather(OpOperand &index, const IndexCases &cases);

} // namespace weft

#endif // WEFT_LIB_IMPORT_INTEGERS_GATHERS_H
