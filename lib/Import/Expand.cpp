// Expands operations that are shorthand for others, such as fma.

#include "Normalization.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Interpreter/ClearOps.h"
#include "weft/Interpreter/Scalars.h"

#include <cmath>

namespace weft {

Value readInput(Operation *op, Operation *reader) {
  for (StringRef name : {kDomainLowerAttr, kDomainUpperAttr, kDegreeAttr})
    if (Attribute attr = op->getDiscardableAttr(name))
      reader->setDiscardableAttr(name, attr);
  return reader->getResult(0);
}

/// Splits an fma, so that a reduction can be recognized by its addition.
static Value expandFma(ImplicitLocOpBuilder &b, Operation *op) {
  auto fma = cast<math::FmaOp>(op);
  Value product =
      readInput(op, arith::MulFOp::create(b, fma.getA(), fma.getB()));
  return arith::AddFOp::create(b, product, fma.getC());
}

/// Writes a `tensor.generate` or `tensor.pad`, whose region computes an element
/// from its indices, as a `linalg.generic`.
static Value expandGenerator(ImplicitLocOpBuilder &b, Operation *op) {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  Value empty = tensor::EmptyOp::create(b, type, ValueRange());
  auto buildBody = [&](OpBuilder &inner, Location loc, ValueRange) {
    Block &body = op->getRegion(0).front();
    IRMapping mapping;
    for (BlockArgument index : body.getArguments())
      mapping.map(index,
                  linalg::IndexOp::create(inner, loc, index.getArgNumber()));
    for (Operation &step : body.without_terminator())
      inner.clone(step, mapping);
    linalg::YieldOp::create(
        inner, loc,
        mapping.lookupOrDefault(body.getTerminator()->getOperand(0)));
  };
  return linalg::GenericOp::create(
             b, type, ValueRange(), empty,
             b.getMultiDimIdentityMap(type.getRank()),
             SmallVector(type.getRank(), utils::IteratorType::parallel),
             buildBody)
      .getResult(0);
}

/// Inserts the source of a `tensor.pad` into generated padding. Null if the
/// padding is one value, which packing handles itself.
static Value expandPad(ImplicitLocOpBuilder &b, Operation *op) {
  if (!generatesElements(op))
    return nullptr;
  auto pad = cast<tensor::PadOp>(op);
  Value whole = expandGenerator(b, op);
  ArrayRef<int64_t> shape = getShape(pad.getSource());
  return tensor::InsertSliceOp::create(
      b, pad.getSource(), whole, pad.getMixedLowPad(),
      getAsIndexOpFoldResult(b.getContext(), shape),
      SmallVector<OpFoldResult>(shape.size(), b.getIndexAttr(1)));
}

Value reshape(ImplicitLocOpBuilder &b, Value x, ArrayRef<int64_t> shape) {
  auto type = cast<RankedTensorType>(x.getType());
  if (type.getShape() == shape)
    return x;
  if (shape.empty())
    return tensor::CollapseShapeOp::create(b, x,
                                           ArrayRef<ReassociationIndices>());
  auto sizes = arith::ConstantOp::create(b, b.getI64TensorAttr(shape));
  return tensor::ReshapeOp::create(b, type.clone(shape), x, sizes);
}

/// Writes a left rotation along the last dimension as a slice of the tensor
/// concatenated with itself.
static Value expandRotation(ImplicitLocOpBuilder &b, Operation *op) {
  Value x = op->getOperand(0);
  Value shift = op->getOperand(1);
  ArrayRef<int64_t> shape = getShape(x);
  if (!shift.getType().isIndex())
    shift = arith::IndexCastOp::create(b, b.getIndexType(), shift);
  Value length = arith::ConstantIndexOp::create(b, shape.back());
  Value turns = arith::FloorDivSIOp::create(b, shift, length);
  SmallVector<OpFoldResult> offsets(shape.size(), b.getIndexAttr(0));
  offsets.back() =
      arith::SubIOp::create(b, shift, arith::MulIOp::create(b, turns, length))
          .getResult();
  return tensor::ExtractSliceOp::create(
      b, tensor::ConcatOp::create(b, shape.size() - 1, ValueRange{x, x}),
      offsets, getAsIndexOpFoldResult(b.getContext(), shape),
      SmallVector<OpFoldResult>(shape.size(), b.getIndexAttr(1)));
}

static LogicalResult loadConstant(arith::ConstantOp constant) {
  Operation *op = constant;
  if (auto resource =
          dyn_cast<DenseResourceElementsAttr>(constant.getValue())) {
    FailureOr<DenseElementsAttr> dense = loadResource(op->getLoc(), resource);
    if (failed(dense))
      return failure();
    constant.setValueAttr(*dense);
  }
  // A tensor program may use an infinity, as in a mask, but no plaintext can
  // hold one. A NaN is always refused.
  bool isPlaintext = llvm::any_of(op->getUsers(), [](Operation *user) {
    return ckks::computesCiphertext(user) || isa<ckks::PickOp>(user);
  });
  for (Complex z : getSlots(constant.getValue()).value_or(Slots()))
    for (double part : {z.real(), z.imag()})
      if (isPlaintext ? !std::isfinite(part) : std::isnan(part))
        return emitError(op->getLoc(),
                         "this constant is not finite, and no ciphertext can "
                         "stand for it; write the formula without it");
  return success();
}

static bool isWellFormedSign(Operation *op) {
  return isSign(op) && op->getNumOperands() == 1 && op->getNumResults() == 1 &&
         op->getOperand(0).getType() == op->getResult(0).getType() &&
         isa<FloatType>(getElementTypeOrSelf(op->getOperand(0)));
}

/// Loads a constant's resource, and refuses an operation of HEIR's `math_ext`
/// or `tensor_ext` that is unknown or malformed.
static LogicalResult loadOrRefuse(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return loadConstant(constant);
  if (llvm::is_contained({"math_ext", "tensor_ext"},
                         op->getName().getDialectNamespace()) &&
      !getSoftmaxDimension(op) && !isRotation(op) && !isWellFormedSign(op))
    return emitUnsupported(op);
  return success();
}

namespace {
/// Replaces an operation with what `expand` builds for it, unless that is null.
/// It matches by name, since HEIR's operations have no classes.
class ExpandShorthand : public RewritePattern {
public:
  using Expansion = std::function<Value(ImplicitLocOpBuilder &, Operation *)>;

  ExpandShorthand(MLIRContext *context, StringRef name, Expansion expand)
      : RewritePattern(name, /*benefit=*/1, context),
        expand(std::move(expand)) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op->getLoc(), rewriter);
    Value value = expand(b, op);
    if (!value)
      return failure();
    if (Attribute range = op->getDiscardableAttr(kRangeAttr))
      value.getDefiningOp()->setDiscardableAttr(kRangeAttr, range);
    rewriter.replaceOp(op, value);
    return success();
  }

private:
  Expansion expand;
};
} // namespace

LogicalResult expandShorthands(func::FuncOp function) {
  // A pattern cannot report an error, so all checks come first.
  if (function
          .walk([](Operation *op) -> WalkResult { return loadOrRefuse(op); })
          .wasInterrupted())
    return failure();

  // The rewrites invalidate the secretness analysis, so it is queried first.
  Dependence secrets = findSecrets(function);
  DenseSet<Operation *> onSecrets;
  function.walk([&](math::FmaOp op) {
    if (secrets.contains(op.getA()) || secrets.contains(op.getB()))
      onSecrets.insert(op);
  });
  auto fma = [&](ImplicitLocOpBuilder &b, Operation *op) {
    // A public product stays fused, since by itself it would be rounded.
    return onSecrets.contains(op) ? expandFma(b, op) : Value();
  };

  MLIRContext *context = function.getContext();
  RewritePatternSet patterns(context);
  patterns.add<ExpandShorthand>(context, "math.fma", fma)
      .add<ExpandShorthand>(context, "tensor.generate", expandGenerator)
      .add<ExpandShorthand>(context, "tensor.pad", expandPad)
      .add<ExpandShorthand>(context, "tensor_ext.rotate", expandRotation);
  walkAndApplyPatterns(function, std::move(patterns));
  return success();
}

} // namespace weft
