// Runs Weft's passes, and the tutorial's, on a module.

#include "Passes.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "weft/Pipelines/Pipeline.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  weft::registerDialects(registry);
  weft::registerPasses();
  weft::ckks::registerTutorialPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "The tutorial's optimizer\n", registry));
}
