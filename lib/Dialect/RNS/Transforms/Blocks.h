// Reordering the kernels of a function.

#ifndef WEFT_LIB_DIALECT_RNS_TRANSFORMS_BLOCKS_H
#define WEFT_LIB_DIALECT_RNS_TRANSFORMS_BLOCKS_H

#include "weft/Analysis/Stretches.h"
#include "weft/Support/Blocks.h"

namespace weft::rns {

/// Puts a stretch's kernels in the given order, each after the views and
/// constants that it uses.
void reorderKernels(Stretch stretch, ArrayRef<KernelOp> order);

} // namespace weft::rns

#endif // WEFT_LIB_DIALECT_RNS_TRANSFORMS_BLOCKS_H
