// Calibration and approximation of a function in the packed dialect, and the
// accuracy target of classifiers.

#ifndef WEFT_APPROXIMATION_LAYERS_H
#define WEFT_APPROXIMATION_LAYERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// The work of `--packed-calibrate`. An `agreement` of 0 is none.
LogicalResult calibrateLayers(func::FuncOp function, double agreement);

/// The work of `--packed-approximate`. If a series for each map cannot reach
/// the agreement, the function stays as it is.
LogicalResult approximateLayers(func::FuncOp function, double agreement);

/// Records the precision at which a function on ciphertexts reaches the
/// agreement. That is for one whose maps have not been given series.
LogicalResult choosePrecision(func::FuncOp function, double agreement);

/// Fails, with a diagnostic, unless `agreement` is a share below 1 and the
/// function has samples.
LogicalResult checkAgreement(func::FuncOp function, double agreement);

} // namespace weft

#endif // WEFT_APPROXIMATION_LAYERS_H
