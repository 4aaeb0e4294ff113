// Passes that take a program from one dialect to the next.

#ifndef WEFT_CONVERSION_PASSES_H
#define WEFT_CONVERSION_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "weft/Import/Passes.h"
#include "weft/Support/LLVM.h"

namespace weft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "weft/Conversion/Passes.h.inc"

/// Is shown a function of the packed dialect, just before it becomes `ckks`.
using LayersObserver = std::function<void(func::FuncOp)>;

/// As the other function of this name. `onLayers` may be empty, and is called
/// only if the program is packed a layer at a time.
std::unique_ptr<Pass>
createConvertTensorToCKKS(ConvertTensorToCKKSOptions options,
                          LayersObserver onLayers);

/// Registers every pass that this header declares, those that import a program
/// too.
inline void registerConversionPasses() {
  registerImportPasses();
  registerLoweringPasses();
}

} // namespace weft

#endif // WEFT_CONVERSION_PASSES_H
