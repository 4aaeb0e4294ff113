// A module in an MLIR context of its own, which collects its diagnostics.

#ifndef WEFT_LIB_COMPILER_PARSEDMODULE_H
#define WEFT_LIB_COMPILER_PARSEDMODULE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"
#include "weft/Compiler.h"
#include "weft/Support/LLVM.h"
#include "llvm/Support/SourceMgr.h"

namespace weft {

class ParsedModule {
public:
  using WarningHandler = decltype(Observer::onWarning);

  /// Throws `weft::Error` if the source cannot be read or parsed.
  explicit ParsedModule(const Source &source, WarningHandler onWarning = {});
  ~ParsedModule();

  ModuleOp get() const { return *module; }
  /// Replaces the module by another of the same context.
  void replace(OwningOpRef<ModuleOp> other) { module = std::move(other); }

  /// Turns a failure of MLIR code in this context into a `SourceError`, with
  /// the errors that were emitted since the last one.
  void require(LogicalResult result);
  template <class T> T require(FailureOr<T> result) {
    require(success(succeeded(result)));
    return std::move(*result);
  }

  /// Receives warnings and remarks. Without it, they are dropped.
  WarningHandler onWarning;

private:
  class Collector;

  explicit ParsedModule(WarningHandler onWarning);
  void parse(std::unique_ptr<llvm::MemoryBuffer> buffer);

  MLIRContext context;
  llvm::SourceMgr files;
  std::vector<CompileDiagnostic> errors;
  std::unique_ptr<Collector> collector;
  OwningOpRef<ModuleOp> module;
};

} // namespace weft

#endif // WEFT_LIB_COMPILER_PARSEDMODULE_H
