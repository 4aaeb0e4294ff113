// What the element-wise operations of upstream dialects compute.

#ifndef WEFT_INTERPRETER_SCALARS_H
#define WEFT_INTERPRETER_SCALARS_H

#include "mlir/IR/Operation.h"
#include "weft/Support/LLVM.h"
#include "weft/contract/Formula.h"
#include "llvm/ADT/FloatingPointMode.h"

#include <optional>

namespace weft {

/// The formula function that `op` applies directly to its operands, in their
/// order. None if `op` needs more than one.
std::optional<rt::Function> getFunction(Operation *op);

/// The formula that computes one element of the result of `op` from one element
/// of each operand. It exists for `arith` and `math` operations that give
/// floats or truth values, and for HEIR's sign, but not for those that read
/// bits or compare wider integers. An integer operand counts as its value, and
/// an `i1` as 0 or 1. The formula is over real numbers: it does not round to
/// the result's type.
std::optional<rt::Formula> getFormula(Operation *op);

/// Whether `function` is a maximum or a minimum, and `x` its identity as
/// reductions and padding use it: an infinity, or the i64, f32 or f64 nearest
/// to one.
bool isIdentityOfExtreme(rt::Function function, double x);

/// Whether `op` is HEIR's `math_ext.sign`.
bool isSign(Operation *op);

/// Whether `op` changes a float's type without changing its value.
/// `--he-prepare` writes such casts where `arith.truncf` would round, and
/// to read a float that is 0 or 1 as a truth value.
bool isExactCast(Operation *op);

/// Whether the elements of `type` are floats, or complex numbers, with less
/// precision than `f64`.
bool isNarrow(Type type);

/// Whether an element-wise operation can give a number that the narrow type of
/// its result cannot hold. Unless the result is secret, it is then rounded.
bool needsRounding(Operation *op);

/// How `op` rounds: to nearest with ties to even, unless it is an
/// `arith.truncf` that names another mode.
llvm::RoundingMode getRoundingMode(Operation *op);

/// The formula function that rounds to the element type of `type`. There is one
/// for `f32`, `f16` and `bf16`.
std::optional<rt::Function> getRoundingFunction(Type type);

} // namespace weft

#endif // WEFT_INTERPRETER_SCALARS_H
