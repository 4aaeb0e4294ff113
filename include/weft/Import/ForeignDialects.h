// Refuses the dialects that Weft does not read, and says how to lower them.

#ifndef WEFT_IMPORT_FOREIGNDIALECTS_H
#define WEFT_IMPORT_FOREIGNDIALECTS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// Refuses the first operation or type of such a dialect. The parser accepts
/// them in generic syntax. Attributes of any dialect are allowed.
LogicalResult checkDialects(ModuleOp module);

/// If `diagnostic` is the parser's error for the custom syntax of such a
/// dialect, makes it the error that `checkDialects` gives, and returns true.
bool explainForeignSyntax(Diagnostic &diagnostic);

} // namespace weft

#endif // WEFT_IMPORT_FOREIGNDIALECTS_H
