// Records the errors that a function with levels is planned to have.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_RECORDERRORS_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_RECORDERRORS_H

#include "weft/Interpreter/Precision.h"

namespace weft::ckks {

/// Completes each result's `ckks.errors`, from which decryption knows how to
/// round and when to refuse, and sets the function's `ckks.precision`.
void recordErrors(func::FuncOp function, PlanAttr plan,
                  const ErrorEstimate &estimate, unsigned precision);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_RECORDERRORS_H
