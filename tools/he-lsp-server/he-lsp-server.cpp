// Serves the Language Server Protocol for Weft's programs, on standard I/O.

#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "weft/Pipelines/Pipeline.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  weft::registerDialects(registry);
  return mlir::failed(mlir::MlirLspServerMain(argc, argv, registry));
}
