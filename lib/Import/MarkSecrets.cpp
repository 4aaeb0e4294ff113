// --he-mark-secrets: marks the arguments that the command line names as secret.

#include "Normalization.h"
#include "weft/Analysis/Secretness.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Import/ForeignDialects.h"
#include "weft/Import/Passes.h"

namespace weft {

#define GEN_PASS_DEF_HEMARKSECRETS
#include "weft/Import/Passes.h.inc"

/// The function named `entry`, or else the only public one. It must have each
/// of `arguments`, which are to be marked as `kind`.
static FailureOr<func::FuncOp> findFunctionToMark(ModuleOp module,
                                                  StringRef entry,
                                                  ArrayRef<unsigned> arguments,
                                                  StringRef kind) {
  if (failed(checkDialects(module)))
    return failure();
  auto functions = llvm::filter_to_vector(
      module.getOps<func::FuncOp>(), [&](func::FuncOp function) {
        return entry.empty() ? function.isPublic()
                             : function.getName() == entry;
      });
  if (functions.empty() && !entry.empty())
    return emitError(module.getLoc(), "there is no function named '")
           << entry << "'";
  if (functions.size() != 1)
    return emitError(module.getLoc(), "the module has ")
           << functions.size()
           << " public functions; say with --entry whose arguments are secret";

  func::FuncOp function = functions.front();
  for (unsigned index : arguments)
    if (index >= function.getNumArguments())
      return emitError(function.getLoc(), "there is no argument ")
             << index << " to mark as " << kind
             << ": they count from 0, and this function has "
             << function.getNumArguments();
  return function;
}

static void markSecret(func::FuncOp function, unsigned index) {
  // A ciphertext is secret by its type.
  if (!isa<ckks::CiphertextType>(function.getArgumentTypes()[index]))
    function.setArgAttr(index, kSecretAttr,
                        UnitAttr::get(function.getContext()));
}

LogicalResult markSecrets(ModuleOp module, StringRef entry,
                          ArrayRef<unsigned> arguments) {
  if (arguments.empty())
    return success();
  FailureOr<func::FuncOp> function =
      findFunctionToMark(module, entry, arguments, "secret");
  if (failed(function))
    return failure();
  for (unsigned index : arguments)
    markSecret(*function, index);
  return success();
}

LogicalResult markSecretsExcept(ModuleOp module, StringRef entry,
                                ArrayRef<unsigned> publics) {
  if (failed(unwrapSecrets(module, entry)))
    return failure();
  if (llvm::any_of(module.getOps<func::FuncOp>(), hasSecretArgument)) {
    FailureOr<func::FuncOp> marked = findEntry(module, entry);
    for (unsigned index : publics)
      if (succeeded(marked) &&
          (index >= marked->getNumArguments() || isSecret(*marked, index)))
        return emitError(marked->getLoc(), "argument ")
               << index
               << " is marked as secret, or missing, so it cannot be public";
    return marked;
  }
  FailureOr<func::FuncOp> function =
      findFunctionToMark(module, entry, publics, "public");
  if (failed(function))
    return failure();
  for (unsigned index : llvm::seq(function->getNumArguments()))
    if (!llvm::is_contained(publics, index))
      markSecret(*function, index);
  return success();
}

namespace {
struct MarkSecretsPass : impl::HEMarkSecretsBase<MarkSecretsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(markSecrets(getOperation(), entry, arguments)))
      signalPassFailure();
  }
};
} // namespace

} // namespace weft
