// Passes that check a source program, and bring it into one form.

#ifndef WEFT_IMPORT_PASSES_H
#define WEFT_IMPORT_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "weft/Support/LLVM.h"

namespace weft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "weft/Import/Passes.h.inc"

/// The work of `--he-mark-secrets`.
LogicalResult markSecrets(ModuleOp module, StringRef entry,
                          ArrayRef<unsigned> arguments);
/// Marks all arguments but `publics`, unless the module has a secret already.
LogicalResult markSecretsExcept(ModuleOp module, StringRef entry,
                                ArrayRef<unsigned> publics);

/// The function that `--he-prepare` would keep, checked, with its calls inlined
/// and HEIR's secret types unwrapped. Its operations are not rewritten yet.
FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef name);

} // namespace weft

#endif // WEFT_IMPORT_PASSES_H
