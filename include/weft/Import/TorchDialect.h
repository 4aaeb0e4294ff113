// Parses `tm_tensor.scan`, as which torch-mlir exports a cumulative sum or
// product. `--he-prepare` rewrites it as a `linalg.generic`.

#ifndef WEFT_IMPORT_TORCHDIALECT_H
#define WEFT_IMPORT_TORCHDIALECT_H

#include "mlir/IR/DialectRegistry.h"

namespace weft {

void registerTorchDialect(mlir::DialectRegistry &registry);

} // namespace weft

#endif // WEFT_IMPORT_TORCHDIALECT_H
