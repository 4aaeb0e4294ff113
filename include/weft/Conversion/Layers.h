// The two conversions around the packed dialect, for
// `--convert-tensor-to-ckks`.

#ifndef WEFT_CONVERSION_LAYERS_H
#define WEFT_CONVERSION_LAYERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Dialect/Packed/IR/PackedOps.h"
#include "weft/Params/Target.h"
#include "weft/Support/LLVM.h"

namespace weft {

using packed::NotALayer;

/// The work of `--convert-linalg-to-packed`. If the function has more than
/// layers, it stays as it is, and the result says where. A failure is a fault
/// of the program itself, and has a diagnostic.
FailureOr<std::optional<NotALayer>>
convertLinalgToPacked(func::FuncOp function);

/// The work of `--convert-packed-to-ckks`.
LogicalResult convertPackedToCKKS(func::FuncOp function, Target target);

} // namespace weft

#endif // WEFT_CONVERSION_LAYERS_H
