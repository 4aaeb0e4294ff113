// The he dialect and its operations.

#ifndef WEFT_DIALECT_HE_IR_HEOPS_H
#define WEFT_DIALECT_HE_IR_HEOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "weft/Support/LLVM.h"

#include "weft/Dialect/HE/IR/HEDialect.h.inc"

#define GET_OP_CLASSES
#include "weft/Dialect/HE/IR/HEOps.h.inc"

namespace weft::he {

/// What `he.sort` and `he.argsort` share. A *row* is the elements that differ
/// only in their index along the sorted dimension.
struct Order {
  /// None for any other operation.
  static std::optional<Order> of(Operation *op);
  /// Only the rows of a tensor of this shape.
  static Order along(ArrayRef<int64_t> shape, uint64_t dimension);

  /// The row-major position of a row's element `index`, in a tensor whose rows
  /// have `size` elements.
  int64_t locate(int64_t row, int64_t index, int64_t size) const {
    return (row / stride * size + index) * stride + row % stride;
  }

  int64_t rows = 1;
  int64_t length = 1;
  /// The distance between a row's neighbouring elements.
  int64_t stride = 1;
  /// The places that are kept.
  int64_t first = 0;
  int64_t count = 1;
  bool isDescending = false;
  bool isLaterFirst = false;
};

} // namespace weft::he

#endif // WEFT_DIALECT_HE_IR_HEOPS_H
