// Writes the work on secrets as ckks operations, and does the rest at once.

#ifndef WEFT_LIB_CONVERSION_TENSORTOCKKS_CONVERTER_H
#define WEFT_LIB_CONVERSION_TENSORTOCKKS_CONVERTER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// Writes into the empty `region` a body for `function` that holds only `ckks`
/// operations, constants, and loops in the form of Loops.h. The arguments are
/// all ciphertexts, or all secret floats and tensors.
LogicalResult convertBody(func::FuncOp function, Region &region);

} // namespace weft

#endif // WEFT_LIB_CONVERSION_TENSORTOCKKS_CONVERTER_H
