#include "PackedBuilder.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Conversion/Passes.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Interpreter/Clear.h"

#include <cmath>

namespace weft {

#define GEN_PASS_DEF_CONVERTTENSORTOCKKS
#include "weft/Conversion/Passes.h.inc"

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

/// The f32 or f16 nearest to a bound such as 0.1 may lie just beyond it.
static Range widenTo(FloatType type, Range range) {
  auto nearest = [&](double bound) {
    double rounded = FloatAttr::get(type, bound).getValueAsDouble();
    return std::isfinite(rounded) ? rounded : bound;
  };
  return {std::min(range.low, nearest(range.low)),
          std::max(range.high, nearest(range.high))};
}

static LogicalResult checkType(Value value, bool isSecret) {
  auto tensor = dyn_cast<RankedTensorType>(value.getType());
  if (!isa<FloatType>(tensor ? tensor.getElementType() : value.getType()) ||
      (tensor && !tensor.hasStaticShape()))
    return emitError(value.getLoc(), "only floats and static tensors of floats "
                                     "are supported, not ")
           << value.getType();
  if (isSecret && getSize(value) > ckks::kMaxSlots)
    return emitError(value.getLoc(), "a secret tensor can have at most ")
           << ckks::kMaxSlots << " elements, not " << getSize(value);
  return success();
}

namespace {

/// Writes the packed form of a function into a new block.
class Packer {
public:
  explicit Packer(func::FuncOp function)
      : function(function), builder(function.getLoc(), function.getContext()) {}

  LogicalResult run() {
    Region region;
    Block *body = builder.createBlock(&region);
    for (BlockArgument argument : function.getArguments()) {
      if (!function.getArgAttr(argument.getArgNumber(), kSecretAttr))
        return emitError(argument.getLoc(),
                         "every argument must be {secret.secret}");
      if (failed(checkType(argument, /*isSecret=*/true)))
        return failure();
      values[argument].ciphertext = body->addArgument(
          builder.getPackedType(getSize(argument)), argument.getLoc());
    }
    for (Operation &op : function.front().without_terminator())
      if (failed(convert(&op)))
        return failure();

    Operation *terminator = function.front().getTerminator();
    builder.setLoc(terminator->getLoc());
    SmallVector<Value> results;
    for (Value value : terminator->getOperands()) {
      if (failed(checkType(value, /*isSecret=*/true)))
        return failure();
      results.push_back(builder.toCiphertext(values.at(value)));
    }
    func::ReturnOp::create(builder, results);

    recordShapes(terminator);
    function.setFunctionType(builder.getFunctionType(
        body->getArgumentTypes(), ValueRange(results).getTypes()));
    function.getBody().takeBody(region);
    return success();
  }

private:
  void recordShapes(Operation *terminator) {
    for (auto [index, value] : llvm::enumerate(function.getArguments())) {
      function.removeArgAttr(index, kSecretAttr);
      if (std::optional<Range> range =
              Range::fromAttr(function.getArgAttr(index, kRangeAttr)))
        function.setArgAttr(
            index, kRangeAttr,
            widenTo(cast<FloatType>(getElementTypeOrSelf(value)), *range)
                .toAttr(builder));
      function.setArgAttr(index, kShapeAttr,
                          builder.getDenseI64ArrayAttr(getShape(value)));
    }
    for (auto [index, value] : llvm::enumerate(terminator->getOperands()))
      function.setResultAttr(index, kShapeAttr,
                             builder.getDenseI64ArrayAttr(getShape(value)));
  }

  bool isSecret(Value value) const { return values.at(value).isSecret(); }

  LogicalResult convert(Operation *op) {
    if (op->getNumResults() != 1)
      return emitUnsupported(op);
    Value result = op->getResult(0);
    builder.setLoc(op->getLoc());

    // Element-wise linalg operations and fills only overwrite their last
    // operand.
    OperandRange read = op->getOperands();
    if (isa<linalg::LinalgOp>(op) &&
        (getElementwise(op) || isa<linalg::FillOp>(op)))
      read = read.drop_back();
    bool secret =
        llvm::any_of(read, [&](Value value) { return isSecret(value); });
    if (failed(checkType(result, secret)))
      return failure();

    if (!secret) {
      FailureOr<Slots> known =
          evaluateInClear(op, [&](Value value) -> const Slots & {
            return values.at(value).known;
          });
      if (succeeded(known))
        values[result].known = std::move(*known);
      return known;
    }

    FailureOr<Packed> packed = convertSecret(op);
    if (failed(packed))
      return failure();
    if (std::optional<Range> range = Range::fromAttr(op->getAttr(kRangeAttr));
        range && !isa<tensor::ExtractSliceOp>(op))
      packed->ciphertext = ckks::PromiseOp::create(
          builder, packed->ciphertext.getType(), packed->ciphertext,
          getSize(result), range->toAttr(builder));
    values[result] = std::move(*packed);
    return success();
  }

  FailureOr<Packed> convertSecret(Operation *op) {
    auto operand = [&](unsigned index) -> const Packed & {
      return values.at(op->getOperand(index));
    };
    if (std::optional<Elementwise> kind = getElementwise(op)) {
      switch (*kind) {
      case Elementwise::Add:
        return builder.add(operand(0), operand(1));
      case Elementwise::Sub:
        return builder.subtract(operand(0), operand(1));
      case Elementwise::Mul:
        return builder.multiply(operand(0), operand(1));
      case Elementwise::Neg:
        return builder.negate(operand(0));
      }
    }
    if (isa<linalg::DotOp, linalg::MatvecOp>(op)) {
      FailureOr<Packed> product =
          convertContraction(op, operand(0), operand(1));
      if (failed(product))
        return failure();
      return builder.add(*product, operand(2));
    }
    if (isa<linalg::FillOp>(op))
      return builder.broadcast(operand(0).ciphertext,
                               getSize(op->getResult(0)));
    if (auto shift = matchCyclicShift(op)) {
      Value vector = values.at(shift->first).ciphertext;
      return Packed{ckks::RotateOp::create(builder, vector.getType(), vector,
                                           shift->second),
                    {}};
    }
    // The shifts look through their slices.
    if (isa<tensor::ExtractSliceOp>(op) &&
        llvm::all_of(op->getUsers(), matchCyclicShift))
      return operand(0);
    return emitUnsupported(op);
  }

  /// A dot or matrix-vector product, without its accumulator.
  FailureOr<Packed> convertContraction(Operation *op, const Packed &lhs,
                                       const Packed &rhs) {
    size_t rows = getSize(op->getResult(0));
    if (!lhs.isSecret() && !rhs.isSecret()) {
      Slots zeros(rows);
      FailureOr<Slots> known =
          evaluateInClear(op, [&](Value value) -> const Slots & {
            return isSecret(value) ? zeros : values.at(value).known;
          });
      return Packed{{}, *known};
    }
    if (isa<linalg::DotOp>(op))
      return builder.dot(lhs, rhs);
    if (lhs.isSecret())
      return emitError(op->getLoc(),
                       "the matrix of linalg.matvec must be a constant");
    return builder.matvec(lhs.known, rows, rhs.ciphertext);
  }

  func::FuncOp function;
  PackedBuilder builder;
  DenseMap<Value, Packed> values;
};

struct TensorToCKKSPass : impl::ConvertTensorToCKKSBase<TensorToCKKSPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    bool hasSecretTensor =
        function.getBody().hasOneBlock() &&
        llvm::any_of(function.getArguments(), [&](BlockArgument argument) {
          return function.getArgAttr(argument.getArgNumber(), kSecretAttr) &&
                 !ckks::isCiphertext(argument);
        });
    if (hasSecretTensor && failed(Packer(function).run()))
      signalPassFailure();
  }
};

} // namespace
} // namespace weft
