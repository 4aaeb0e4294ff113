// Builds the `linalg.generic`s that the rewrites of `--he-prepare` need.

#ifndef WEFT_LIB_IMPORT_NESTS_H
#define WEFT_LIB_IMPORT_NESTS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// A tensor, and the element of it that each point of a loop nest reads.
struct NestInput {
  Value tensor;
  AffineMap map;
};

/// Gives the element at one point, from those of the inputs. `linalg.index`
/// gives the point.
using NestBody = function_ref<Value(ImplicitLocOpBuilder &, ValueRange)>;

/// A tensor of `shape`, each of whose elements is what `body` gives.
Value buildMap(ImplicitLocOpBuilder &b, ArrayRef<int64_t> shape, Type element,
               ArrayRef<NestInput> inputs, NestBody body);

/// As `buildMap`, with one more loop of `steps`. The body also gets the element
/// so far, which begins as that of `start`.
Value buildFold(ImplicitLocOpBuilder &b, Value start, int64_t steps,
                ArrayRef<NestInput> inputs, NestBody body);

/// As `buildMap`, with one more loop of `terms` steps, over which it sums. A
/// sum of truth values is their disjunction.
Value buildSum(ImplicitLocOpBuilder &b, ArrayRef<int64_t> shape, int64_t terms,
               Type element, ArrayRef<NestInput> inputs, NestBody body);

/// A float, or a tensor that is all that float.
Value createSplat(ImplicitLocOpBuilder &b, Type type, double number);

/// The index of each of the first `count` loops around `b`.
SmallVector<Value> getLoopIndices(ImplicitLocOpBuilder &b, unsigned count);

} // namespace weft

#endif // WEFT_LIB_IMPORT_NESTS_H
