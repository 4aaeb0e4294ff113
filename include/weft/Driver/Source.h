// A parsed input file, and the printing of diagnostics about it.

#ifndef WEFT_DRIVER_SOURCE_H
#define WEFT_DRIVER_SOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"
#include "weft/Support/LLVM.h"
#include "llvm/Support/SourceMgr.h"

namespace weft {

class Source {
public:
  Source();

  /// `path` may be "-". Throws `weft::Error` if it cannot be read.
  LogicalResult parse(const std::string &path);
  ModuleOp getModule() const { return *module; }

private:
  MLIRContext context;
  llvm::SourceMgr files;
  SourceMgrDiagnosticHandler located;
  ScopedDiagnosticHandler unlocated;
  OwningOpRef<ModuleOp> module;
};

} // namespace weft

#endif // WEFT_DRIVER_SOURCE_H
