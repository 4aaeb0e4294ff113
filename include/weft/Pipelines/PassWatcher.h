// Tells which pass is running, so that a long compilation can show progress.

#ifndef WEFT_PIPELINES_PASSWATCHER_H
#define WEFT_PIPELINES_PASSWATCHER_H

#include "mlir/Pass/PassManager.h"
#include "weft/Support/LLVM.h"

#include <functional>
#include <string_view>

namespace weft {

/// Calls `onPass`, unless it is empty, whenever a pass of `passes` starts or
/// ends. It gets the flag of the innermost pass that is then running, such as
/// "rns-fuse", or an empty text if that has none. It must not throw. A pass
/// fails if it is interrupted.
void watchPasses(mlir::PassManager &passes,
                 std::function<void(std::string_view pass)> onPass);

} // namespace weft

#endif // WEFT_PIPELINES_PASSWATCHER_H
