// The points of a nest of loops, and the indices that are linear in them.

#ifndef WEFT_SUPPORT_LOOPNESTS_H
#define WEFT_SUPPORT_LOOPNESTS_H

#include "mlir/IR/AffineMap.h"
#include "weft/Support/LLVM.h"
#include "llvm/ADT/STLExtras.h"

#include <optional>

namespace weft {

/// One index of a tensor, as a linear function of the dimensions of a loop
/// nest.
struct LinearIndex {
  int64_t constant = 0;
  SmallVector<int64_t> factors;

  int64_t operator()(ArrayRef<int64_t> point) const {
    int64_t index = constant;
    for (auto [factor, coordinate] : llvm::zip_equal(factors, point))
      index += factor * coordinate;
    return index;
  }

  /// Adds `times` another index of the same loops.
  void addMultiple(const LinearIndex &other, int64_t times);
  /// The least and the greatest value at the points below `bounds`.
  std::pair<int64_t, int64_t> getExtremes(ArrayRef<int64_t> bounds) const;
};

/// Whether `map` only adds, and multiplies by constants.
bool isLinear(AffineMap map);

/// The results of `map`. None unless it is linear and has no symbols.
std::optional<SmallVector<LinearIndex>> getLinearIndices(AffineMap map);
/// The map from the counters of `loops` loops to these indices.
AffineMap getLinearMap(ArrayRef<LinearIndex> indices, size_t loops,
                       MLIRContext *context);

/// Calls `visit` with each point below `bounds`, in row-major order.
void forEachPoint(ArrayRef<int64_t> bounds,
                  function_ref<void(ArrayRef<int64_t>)> visit);

} // namespace weft

#endif // WEFT_SUPPORT_LOOPNESTS_H
