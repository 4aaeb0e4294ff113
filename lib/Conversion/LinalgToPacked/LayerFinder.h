// The state of --convert-linalg-to-packed, which computes the public part of a
// tensor program, and turns the secret part into layers.
//
// The body of a `linalg` operation runs once, on whole tensors: each of its
// scalars stands for a tensor with an element for every point of the loops.

#ifndef WEFT_LIB_CONVERSION_LINALGTOPACKED_LAYERFINDER_H
#define WEFT_LIB_CONVERSION_LINALGTOPACKED_LAYERFINDER_H

#include "LayerBuilder.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "weft/Interpreter/Clear.h"
#include "weft/Interpreter/Indexing.h"
#include "weft/Support/FormulaBuilder.h"

#include <unordered_map>

namespace weft::packed {

/// The most elements of a tensor that a `linalg` body may need computed at
/// every point of its loops, as a product of two secrets does.
constexpr double kMaxBodyElements = 1 << 24;

class LayerFinder {
public:
  explicit LayerFinder(func::FuncOp function);

  /// Fails with a diagnostic, or else sets `declined`.
  LogicalResult run();

  std::optional<NotALayer> declined;

private:
  using Result = FailureOr<LazyTensor>;

  // LinalgToPacked.cpp: operations in order, and their operands.
  LogicalResult decline(Location loc, const Twine &reason);
  LogicalResult decline(Operation *op, const Twine &reason);
  LogicalResult convert(Operation *op);
  /// Records the tensor of a secret value, under the promise of its operation.
  LogicalResult define(Value value, Result tensor);
  bool isInBody(Operation *op) const { return op->getParentOp() != function; }
  LogicalResult checkComputable(Operation *op, const LazyTensor &x);
  /// A secret operand, for a contraction to read. One with other users is
  /// computed first, unless it is a view, so that no layer is built twice.
  LazyTensor &share(Value value);
  /// A secret operand, for its user to extend. One with other users is computed
  /// first, unless it is a function, which can join the user's formula.
  LazyTensor take(Value value);
  /// The known elements of `value`, which are one number or a tensor of
  /// `shape`. A truth value is 0 or 1.
  FailureOr<CompactTensor> getPublic(Operation *user, Value value,
                                     ArrayRef<int64_t> shape);
  /// A secret or a public operand of `user`, as a tensor of this shape.
  Result getOperand(Operation *user, Value value, ArrayRef<int64_t> shape);

  // TensorOps.cpp: operations that only move elements.
  Result convertMovement(Operation *op);
  LogicalResult convertPad(tensor::PadOp op);
  Result convertSlice(tensor::ExtractSliceOp op);
  Result convertInsertion(tensor::InsertSliceOp op);
  Result convertConcat(tensor::ConcatOp op);
  Result convertGather(tensor::ExtractOp op);
  LazyTensor place(LazyTensor x, ArrayRef<int64_t> offsets,
                   ArrayRef<int64_t> shape);

  // LinalgOps.cpp: loop nests and their reductions.
  struct Output;
  LogicalResult convertLinalg(linalg::LinalgOp op);
  FailureOr<Output> classify(linalg::LinalgOp op, OpResult result);
  LogicalResult runPublicPart(linalg::LinalgOp op,
                              const IterationDomain &domain);
  LogicalResult runSecretPart(linalg::LinalgOp op, ArrayRef<Output> outputs);
  Result convertOutput(linalg::LinalgOp op, const Output &output);
  Result convertSum(linalg::LinalgOp op, const Output &output);
  Result convertExtreme(linalg::LinalgOp op, const Output &output);
  Result convertScan(linalg::LinalgOp op, const Output &output);
  /// Whether `use` is all that a maximum or a minimum reads, and `padding`
  /// never wins there.
  bool ignoresPadding(OpOperand &use, double padding) const;

  // PublicArguments.cpp: weights and biases that are public arguments.
  /// Gives the elements of each public argument their steps in `publicFormula`.
  LogicalResult declarePublicArguments();
  /// Whether `value` comes from a public argument. Its elements in `clear` are
  /// then steps, and not values.
  bool holdsPublicSteps(Value value) const {
    return fromPublicArguments.contains(value) && !secrets.contains(value);
  }
  bool onlyMovesPublicSteps(Operation *op) const;
  /// Runs an operation that involves no secret.
  LogicalResult runInClear(Operation *op);
  LogicalResult declinePublicSteps(Operation *user);
  CompactTensor readPublicSteps(Value value, ArrayRef<int64_t> shape) const;
  Result contractWithPublicSteps(Operation *user, LazyTensor &x,
                                 Contraction contraction,
                                 ArrayRef<int64_t> shape);
  /// An element-wise operation with an operand that holds steps.
  Result convertWithPublicSteps(Operation *op);

  // Elementwise.cpp
  Result convertElementwise(Operation *op);
  Result convertArithmetic(Operation *op, MutableArrayRef<LazyTensor> operands);
  Result convertSelect(Operation *op, MutableArrayRef<LazyTensor> operands);

  struct ValueHash {
    size_t operator()(Value value) const { return hash_value(value); }
  };

  func::FuncOp function;
  Dependence secrets;
  Dependence fromPublicArguments;
  FormulaBuilder publicFormula;
  ImplicitLocOpBuilder builder;
  LayerBuilder layers;
  ClearInterpreter clear;
  /// The secret tensors, and the secret scalars of bodies. References to the
  /// entries stay valid as it grows. The padding of a max pooling has none.
  std::unordered_map<Value, LazyTensor, ValueHash> tensors;

  /// The bounds of the loops whose body is being converted.
  SmallVector<int64_t> bounds;
  /// The shape of the body's public values in `clear`: `bounds`, but 1 where
  /// none of them varies.
  SmallVector<int64_t> publicShape;
};

} // namespace weft::packed

#endif // WEFT_LIB_CONVERSION_LINALGTOPACKED_LAYERFINDER_H
