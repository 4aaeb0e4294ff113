// Tidying of blocks.

#ifndef WEFT_SUPPORT_BLOCKS_H
#define WEFT_SUPPORT_BLOCKS_H

#include "mlir/IR/Block.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// One sweep from the end also erases what only dead operations use.
inline void eraseDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isOpTriviallyDead(&op))
      op.erase();
}

} // namespace weft

#endif // WEFT_SUPPORT_BLOCKS_H
