#include "PackOperation.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"

#include <cmath>

namespace weft {

/// The vector and the offset, if `op` joins the tail of a vector to its head.
static std::optional<std::pair<Value, int64_t>>
matchCyclicShift(Operation *op) {
  if (!isa<tensor::ConcatOp>(op) || op->getNumOperands() != 2)
    return std::nullopt;
  auto tail = op->getOperand(0).getDefiningOp<tensor::ExtractSliceOp>();
  auto head = op->getOperand(1).getDefiningOp<tensor::ExtractSliceOp>();
  if (!tail || !head || tail.getSource() != head.getSource() ||
      tail.getSource().getType() != op->getResult(0).getType() ||
      getShape(tail.getSource()).size() != 1 || !tail.hasUnitStride() ||
      !head.hasUnitStride() || !head.hasZeroOffset() ||
      tail.getStaticOffsets()[0] != head.getStaticSizes()[0] ||
      !llvm::isPowerOf2_64(getSize(tail.getSource())))
    return std::nullopt;
  return std::pair(Value(tail.getSource()), tail.getStaticOffset(0));
}

static FailureOr<Packed> divide(PackedBuilder &builder, const Packed &lhs,
                                const Packed &rhs) {
  if (rhs.isSecret())
    return builder.emitError("division by a secret is not supported");
  Slots inverses;
  for (Complex divisor : rhs.known)
    if (!std::isfinite(inverses.emplace_back(1 / divisor.real()).real()))
      return builder.emitError("this divides by zero");
  return builder.multiply(lhs, {{}, inverses});
}

/// A dot or matrix-vector product, added to `start`.
static FailureOr<Packed> contract(PackedBuilder &builder, Operation *op,
                                  const Packed &lhs, const Packed &rhs,
                                  const Packed &start) {
  if (!lhs.isSecret() && !rhs.isSecret())
    return builder.add(start, {{}, multiplyMatrix(lhs.known, rhs.known)});
  if (isa<linalg::DotOp>(op))
    return builder.add(builder.dot(lhs, rhs), start);
  if (lhs.isSecret())
    return builder.emitError("the matrix of linalg.matvec must be a constant");
  return builder.add(
      builder.matvec(lhs.known, getSize(op->getResult(0)), rhs.ciphertext),
      start);
}

FailureOr<Packed> packOperation(PackedBuilder &builder, Operation *op,
                                function_ref<Packed(Value)> get,
                                const ClearValues &known) {
  auto operand = [&](unsigned index) { return get(op->getOperand(index)); };
  if (isa<linalg::LinalgOp>(op) &&
      !llvm::all_of(op->getOperands(), [](Value value) {
        return isa<FloatType>(getElementTypeOrSelf(value));
      }))
    return builder.emitError() << "'" << op->getName() << "' needs floats";

  if (std::optional<Elementwise> kind = getElementwise(op)) {
    switch (*kind) {
    case Elementwise::Add:
      return builder.add(operand(0), operand(1));
    case Elementwise::Sub:
      return builder.subtract(operand(0), operand(1));
    case Elementwise::Mul:
      return builder.multiply(operand(0), operand(1));
    case Elementwise::Div:
      return divide(builder, operand(0), operand(1));
    case Elementwise::Neg:
      return builder.negate(operand(0));
    }
  }
  if (isa<linalg::DotOp, linalg::MatvecOp>(op))
    return contract(builder, op, operand(0), operand(1), operand(2));
  if (isa<linalg::FillOp, tensor::SplatOp>(op))
    return builder.broadcast(operand(0).ciphertext, getSize(op->getResult(0)));
  if (isa<tensor::ExtractOp, tensor::ExtractSliceOp>(op)) {
    FailureOr<std::vector<int64_t>> positions = getPositions(op, known);
    if (failed(positions))
      return failure();
    if (llvm::equal(*positions, llvm::seq<int64_t>(getSize(op->getOperand(0)))))
      return operand(0);
    return builder.gather(operand(0).ciphertext, *positions);
  }
  // A shift looks through its slices, which then die.
  if (auto shift = matchCyclicShift(op)) {
    Value vector = get(shift->first).ciphertext;
    return Packed{ckks::RotateOp::create(builder, vector.getType(), vector,
                                         shift->second),
                  {}};
  }
  return emitUnsupported(op);
}

} // namespace weft
