// The verifiers of the packed operations.

#include "weft/Dialect/Packed/IR/PackedOps.h"

#include "mlir/IR/Builders.h"
#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/Packed/IR/Contraction.h"
#include "weft/Dialect/Utils/Syntax.h"
#include "weft/Support/FormulaText.h"

#define GET_OP_CLASSES
#include "weft/Dialect/Packed/IR/PackedOps.cpp.inc"

namespace weft::packed {

LogicalResult checkPackedFunction(func::FuncOp function) {
  if (!function.getBody().hasOneBlock() ||
      !llvm::all_of(function.getArguments(), isPacked) ||
      !llvm::all_of(function.front().getTerminator()->getOperands(), isPacked))
    return emitError(function.getLoc(),
                     "expected one block that takes and returns packed "
                     "tensors; run --convert-linalg-to-packed");
  for (Operation &op : function.front().without_terminator())
    if (!isa_and_present<PackedDialect>(op.getDialect()) &&
        !op.hasTrait<OpTrait::ConstantLike>())
      return op.emitOpError("is not supported in a function on packed tensors");
  return success();
}

/// Checks that all tensors of `op` have one shape. Their layouts may differ
/// until `--packed-assign-layouts` has run.
static LogicalResult verifySameShape(Operation *op) {
  ArrayRef<int64_t> shape = getTensorType(op->getResult(0)).getShape();
  for (Value operand : llvm::make_filter_range(op->getOperands(), isPacked))
    if (getTensorType(operand).getShape() != shape)
      return op->emitOpError("needs operands with the shape of its result");
  return success();
}

/// Checks that `value` is a finite constant that broadcasts to `shape`.
static LogicalResult verifyPublic(Operation *op, Value value,
                                  ArrayRef<int64_t> shape) {
  ArrayRef<int64_t> own = cast<ShapedType>(value.getType()).getShape();
  if (own.size() != shape.size() ||
      !llvm::all_of_zip(own, shape, [](int64_t size, int64_t whole) {
        return size == 1 || size == whole;
      }))
    return op->emitOpError("needs a public operand that broadcasts to [")
           << shape << "]";
  std::optional<CompactTensor> tensor = CompactTensor::fromConstant(value);
  if (!tensor || !llvm::all_of(tensor->elements,
                               [](double x) { return std::isfinite(x); }))
    return op->emitOpError(
        "needs a constant of finite numbers as its public operand");
  return success();
}

LogicalResult ContractOp::verify() {
  if (llvm::any_of(getBounds(), [](int64_t bound) {
        return bound < 1 || bound > kMaxPositions;
      }))
    return emitOpError("needs bounds from 1 to ") << kMaxPositions;
  for (auto [map, type] : {std::pair(getReads(), getInput().getType()),
                           std::pair(getWrites(), getType())}) {
    std::optional<SmallVector<LinearIndex>> indices = getLinearIndices(map);
    if (map.getNumDims() != getBounds().size() ||
        map.getNumResults() != type.getShape().size() || !indices)
      return emitOpError(
          "needs linear maps from its bounds to the indices of its tensors");
    auto isHuge = [](int64_t x) {
      return x < -kMaxPositions || x > kMaxPositions;
    };
    for (const LinearIndex &index : *indices)
      if (isHuge(index.constant) || llvm::any_of(index.factors, isHuge))
        return emitOpError("has a map with a number beyond ") << kMaxPositions;
  }
  if (failed(verifyPublic(*this, getWeights(), getBounds())))
    return failure();
  if (getWeights().getDefiningOp<ckks::PublicOp>() &&
      !Contraction::of(*this).hasDistinctEntries())
    return emitOpError("may multiply an element by only one weight from a "
                       "public argument, for each element of its result");
  return success();
}

LogicalResult ConvertLayoutOp::verify() { return verifySameShape(*this); }
LogicalResult AddOp::verify() { return verifySameShape(*this); }
LogicalResult MulOp::verify() { return verifySameShape(*this); }

LogicalResult AddPlainOp::verify() {
  return failure(failed(verifySameShape(*this)) ||
                 failed(verifyPublic(*this, getPlain(), getType().getShape())));
}

LogicalResult MapOp::verify() {
  if (llvm::Error error = parseFormula(getFormula()).takeError())
    return emitOpError("has a bad formula: ") << toString(std::move(error));
  if (getSeries() && !ckks::isSeries(*getSeries()))
    return emitOpError("needs a series of an interval and its coefficients");
  return verifySameShape(*this);
}

LogicalResult PromiseOp::verify() {
  std::optional<Range> range = Range::fromAttr(getRange());
  if (!range)
    return emitOpError("needs a range of two finite numbers, [low, high]");
  if (std::optional<ArrayRef<double>> trusted = getTrusted();
      trusted && !(trusted->size() == 2 && trusted->front() <= range->low &&
                   range->high <= trusted->back()))
    return emitOpError("needs a trusted range that holds its range");
  return verifySameShape(*this);
}

} // namespace weft::packed
