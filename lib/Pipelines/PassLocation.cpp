#include "weft/Pipelines/PassLocation.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "weft/Interrupt.h"
#include "weft/Support/CurrentLocation.h"

#include <array>
#include <climits>
#include <cstdio>

namespace weft {

/// Such as "f.mlir:3:8: ", or empty. Nothing here may allocate.
using Prefix = std::array<char, PATH_MAX>;

/// The place of the last pass's function. It is text, since it is also used
/// after the passes, when the function may be gone.
static thread_local Prefix functionPrefix;

/// Leaves `prefix` as it is unless the location has a line.
static void formatPrefix(LocationAttr location, Prefix &prefix) {
  if (auto call = dyn_cast_if_present<CallSiteLoc>(location))
    return formatPrefix(call.getCallee(), prefix);
  if (auto name = dyn_cast_if_present<NameLoc>(location))
    return formatPrefix(name.getChildLoc(), prefix);
  if (auto fused = dyn_cast_if_present<FusedLoc>(location))
    for (Location part : llvm::reverse(fused.getLocations()))
      formatPrefix(part, prefix);
  if (auto line = dyn_cast_if_present<FileLineColRange>(location)) {
    StringRef file = line.getFilename();
    std::snprintf(prefix.data(), prefix.size(),
                  "%.*s:%u:%u: ", static_cast<int>(file.size()), file.data(),
                  line.getStartLine(), line.getStartColumn());
  }
}

static void noteFunction(function_ref<void()> perform,
                         const tracing::Action &action) {
  if (const auto *pass = dyn_cast<PassExecutionAction>(&action)) {
    Operation *op = pass->getOp();
    // Once it is prepared, a module has only one function.
    if (auto module = dyn_cast<ModuleOp>(op))
      if (auto functions = module.getOps<func::FuncOp>(); !functions.empty())
        op = *functions.begin();
    formatPrefix(op->getLoc(), functionPrefix);
  }
  try {
    perform();
  } catch (const Interrupted &) {
    // MLIR cannot pass an exception on. `watchPasses` makes the pass fail.
    return;
  }
}

void trackFunctionOfPasses(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, func::FuncDialect *) {
    // One of MLIR's debugging flags may have set its own.
    if (!context->hasActionHandler())
      context->registerActionHandler(noteFunction);
  });
}

const char *formatPassLocation() {
  formatPrefix(CurrentLocation::get(), functionPrefix);
  return functionPrefix.data();
}

} // namespace weft
