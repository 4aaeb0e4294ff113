// The checks and rewrites with which `--he-prepare` brings the entry function
// into the form that packing supports.

#ifndef WEFT_LIB_IMPORT_NORMALIZATION_H
#define WEFT_LIB_IMPORT_NORMALIZATION_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "weft/Analysis/Secretness.h"
#include "weft/Dialect/CKKS/IR/Ports.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// Removes the types and operations of HEIR's `secret` and `debug` dialects,
/// and HEIR's scheme parameters. `entry` names the entry function, and may be
/// empty.
LogicalResult unwrapSecrets(ModuleOp module, StringRef entry);

/// Rewrites the operations of torch-mlir's `tm_tensor` dialect.
LogicalResult expandTorchOps(ModuleOp module);

/// Checks HEIR's `domain_lower`, `domain_upper` and `degree` attributes on
/// `op`, and converts them to `f64` and `i64`.
LogicalResult normalizeDomain(Operation *op);

/// These check the value of an `he.columns` and of an `he.resolution`
/// attribute.
LogicalResult checkColumns(Location loc, Attribute attr);
LogicalResult checkResolution(Location loc, Attribute attr);
/// Checks that the last dimension of an input has one element for each name in
/// its `he.columns`, and for each number if its `he.resolution` is a list.
LogicalResult checkColumnCount(Location loc, const ckks::Port &input);

/// Inlines all calls. Ranges, domains and degrees on a call or a callee are
/// kept, as attributes of products with 1.
LogicalResult inlineCalls(func::FuncOp function);

/// Checks the arguments' types, every value's shape, and that no nest of loops
/// has too many iterations.
LogicalResult checkValues(func::FuncOp function);

/// Erases each `cf.assert` that depends on an argument, and its condition. The
/// other assertions are checked at compile time, during packing.
void dropRunTimeAssertions(func::FuncOp function);

/// Erases the work in `linalg` bodies that only unused results need.
void dropUnusedResults(func::FuncOp function);

/// Erases the operations on tensors that depend on an argument, and that
/// nothing uses.
void eraseUnusedOps(func::FuncOp function);

/// Copies the domain and degree attributes of `op` to `reader`, the new
/// operation that reads its first operand. Returns the result of `reader`.
Value readInput(Operation *op, Operation *reader);

/// `x` in another shape with as many elements.
Value reshape(ImplicitLocOpBuilder &b, Value x, ArrayRef<int64_t> shape);

/// Rewrites operations that are shorthand for others: fma, HEIR's
/// rotation, `tensor.generate`, and padding that depends on indices. Also loads
/// constants from resources.
LogicalResult expandShorthands(func::FuncOp function);

/// Folds tests for NaN, and finds divisions of integers that are written with
/// floats. This comes before integers are lowered.
void rewriteIntegerIdioms(func::FuncOp function);

/// Rewrites maxima and conditional sums into their simplest forms.
void rewriteIdioms(func::FuncOp function);

/// Prepares `linalg` bodies for packing, which runs a body on all points at
/// once. Refuses tensors in a body, turns `scf.if` into selects, and makes a
/// secret accumulator an operand of the last addition.
LogicalResult flattenBodies(func::FuncOp function);

bool hasSecretArgument(func::FuncOp function);

} // namespace weft

#endif // WEFT_LIB_IMPORT_NORMALIZATION_H
