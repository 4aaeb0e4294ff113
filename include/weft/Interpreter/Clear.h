// Runs the operations of a source program on clear tensors.

#ifndef WEFT_INTERPRETER_CLEAR_H
#define WEFT_INTERPRETER_CLEAR_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Support/Slots.h"

namespace weft {

enum class Elementwise { Add, Sub, Mul, Neg };

/// What an `arith` or named `linalg` operation does to its first operands.
std::optional<Elementwise> getElementwise(Operation *op);

/// The shape of a tensor, or the empty one of a scalar.
ArrayRef<int64_t> getShape(Value value);
size_t getSize(Value value);

/// The row-major elements of an operation's result, given those of its
/// operands. Fails, with a diagnostic, on an operation that Weft does not
/// support.
FailureOr<Slots> evaluateInClear(Operation *op,
                                 function_ref<const Slots &(Value)> get);

/// The results of a whole function.
FailureOr<SmallVector<Slots>> evaluateInClear(func::FuncOp function,
                                              ArrayRef<Slots> inputs);

/// The error for an operation that Weft does not support.
InFlightDiagnostic emitUnsupported(Operation *op);

} // namespace weft

#endif // WEFT_INTERPRETER_CLEAR_H
