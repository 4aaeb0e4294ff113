// Tidying and reordering the block of a function.

#ifndef WEFT_LIB_DIALECT_RNS_TRANSFORMS_BLOCKS_H
#define WEFT_LIB_DIALECT_RNS_TRANSFORMS_BLOCKS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Dialect/RNS/IR/RNSOps.h"
#include "weft/Support/Blocks.h"

namespace weft::rns {

/// Fails, with a diagnostic, unless the function is one block without nested
/// control flow.
LogicalResult checkStraightLine(func::FuncOp function);

/// Puts a block's kernels in the given order, each after the views and
/// constants that it uses. The block must have no dead operation.
void reorderKernels(Block &block, ArrayRef<KernelOp> order);

} // namespace weft::rns

#endif // WEFT_LIB_DIALECT_RNS_TRANSFORMS_BLOCKS_H
