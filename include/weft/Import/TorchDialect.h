// Parses the `tm_tensor` dialect, in which torch-mlir exports scans, sorts and
// scatters. `--he-prepare` rewrites those.

#ifndef WEFT_IMPORT_TORCHDIALECT_H
#define WEFT_IMPORT_TORCHDIALECT_H

#include "mlir/IR/DialectRegistry.h"

namespace weft {

void registerTorchDialect(mlir::DialectRegistry &registry);

} // namespace weft

#endif // WEFT_IMPORT_TORCHDIALECT_H
