#include "weft/Interpreter/Clear.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace weft {

std::optional<Elementwise> getElementwise(Operation *op) {
  if (isa<arith::AddFOp, linalg::AddOp>(op))
    return Elementwise::Add;
  if (isa<arith::SubFOp, linalg::SubOp>(op))
    return Elementwise::Sub;
  if (isa<arith::MulFOp, linalg::MulOp>(op))
    return Elementwise::Mul;
  if (isa<arith::NegFOp, linalg::NegFOp>(op))
    return Elementwise::Neg;
  return std::nullopt;
}

ArrayRef<int64_t> getShape(Value value) {
  auto tensor = dyn_cast<RankedTensorType>(value.getType());
  return tensor ? tensor.getShape() : ArrayRef<int64_t>();
}

size_t getSize(Value value) { return llvm::product_of(getShape(value)); }

InFlightDiagnostic emitUnsupported(Operation *op) {
  return emitError(op->getLoc())
         << "'" << op->getName()
         << "' is not supported here; a program may use constants, "
            "element-wise "
            "add, subtract, multiply and negate, linalg.fill, linalg.dot, "
            "linalg.matvec with a constant matrix, and slices concatenated "
            "into "
            "a cyclic shift of a vector whose length is a power of two";
}

static Complex apply(Elementwise kind, Complex lhs, Complex rhs) {
  switch (kind) {
  case Elementwise::Add:
    return lhs + rhs;
  case Elementwise::Sub:
    return lhs - rhs;
  case Elementwise::Mul:
    return lhs * rhs;
  case Elementwise::Neg:
    return -lhs;
  }
  llvm_unreachable("unknown element-wise operation");
}

static bool isVector(Value value) { return getShape(value).size() == 1; }

FailureOr<Slots> evaluateInClear(Operation *op,
                                 function_ref<const Slots &(Value)> get) {
  if (op->getNumResults() != 1)
    return emitUnsupported(op);
  Slots result(getSize(op->getResult(0)));

  if (std::optional<Elementwise> kind = getElementwise(op)) {
    const Slots &lhs = get(op->getOperand(0));
    const Slots &rhs = get(op->getOperand(kind != Elementwise::Neg));
    for (size_t i = 0; i < result.size(); ++i)
      result[i] = apply(*kind, lhs[i], rhs[i]);
    return result;
  }
  if (isa<linalg::DotOp, linalg::MatvecOp>(op)) {
    const Slots &rows = get(op->getOperand(0));
    const Slots &column = get(op->getOperand(1));
    result = get(op->getOperand(2));
    for (size_t i = 0; i < rows.size(); ++i)
      result[i / column.size()] += rows[i] * column[i % column.size()];
    return result;
  }
  if (isa<tensor::EmptyOp>(op))
    return result;
  if (isa<linalg::FillOp>(op))
    return Slots(result.size(), get(op->getOperand(0)).front());
  if (isa<arith::ConstantOp>(op)) {
    if (std::optional<Slots> elements = getConstantSlots(op->getResult(0)))
      return *elements;
    return emitError(op->getLoc(), "only dense constants are supported");
  }
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
      slice && op->getNumOperands() == 1 && isVector(slice.getSource())) {
    const Slots &source = get(slice.getSource());
    for (size_t i = 0; i < result.size(); ++i)
      result[i] =
          source[slice.getStaticOffset(0) + i * slice.getStaticStride(0)];
    return result;
  }
  if (auto concat = dyn_cast<tensor::ConcatOp>(op);
      concat && concat.getDim() == 0) {
    result.clear();
    for (Value part : concat.getInputs())
      llvm::append_range(result, get(part));
    return result;
  }
  return emitUnsupported(op);
}

FailureOr<SmallVector<Slots>> evaluateInClear(func::FuncOp function,
                                              ArrayRef<Slots> inputs) {
  DenseMap<Value, Slots> values;
  auto get = [&](Value value) -> const Slots & { return values.at(value); };
  for (auto [argument, input] :
       llvm::zip_equal(function.getArguments(), inputs))
    values[argument] = input;
  for (Operation &op : function.front().without_terminator()) {
    FailureOr<Slots> result = evaluateInClear(&op, get);
    if (failed(result))
      return failure();
    values[op.getResult(0)] = std::move(*result);
  }
  return llvm::map_to_vector(function.front().getTerminator()->getOperands(),
                             get);
}

} // namespace weft
