// Turns element-wise operations, on tensors or in a `linalg` body, into steps
// of a formula, into weights and biases, or into sums and products of tensors.

#include "LayerFinder.h"
#include "Reductions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "weft/Interpreter/Scalars.h"

namespace weft::packed {

using rt::Function;

LayerFinder::Result LayerFinder::convertElementwise(Operation *op) {
  std::optional<rt::Formula> formula = getFormula(op);
  if (!formula || llvm::any_of(op->getOperands(), [&](Value operand) {
        return secrets.contains(operand) && !tensors.contains(operand);
      }))
    return decline(op, "is not a layer");
  if (isa<arith::ExtFOp, arith::TruncFOp>(op) || isExactCast(op))
    return take(op->getOperand(0));
  if (llvm::any_of(op->getOperands(),
                   [&](Value operand) { return holdsPublicSteps(operand); }))
    return convertWithPublicSteps(op);

  SmallVector<LazyTensor, 3> operands;
  for (Value value : op->getOperands()) {
    Result operand = getOperand(op, value,
                                isInBody(op) ? ArrayRef(bounds)
                                             : getShape(op->getResult(0)));
    if (failed(operand))
      return failure();
    operands.push_back(std::move(*operand));
  }
  size_t secretCount =
      operands.size() -
      llvm::count_if(operands, std::mem_fn(&LazyTensor::isPublic));
  bool isLinear = isa<arith::AddFOp, arith::SubFOp, arith::NegFOp>(op) ||
                  (isa<arith::MulFOp>(op) && secretCount == 1) ||
                  (isa<arith::DivFOp>(op) && operands[1].isPublic());
  bool extendsFunction =
      llvm::any_of(operands, [](const LazyTensor &x) { return bool(x.base); });
  if (isa<arith::DivFOp>(op) && isLinear &&
      llvm::is_contained(operands[1].bias.elements, 0))
    return decline(op, "divides by zero");
  if (!isLinear && failed(checkComputable(op, operands.front())))
    return failure();

  // Arithmetic on a function's result joins its formula where it can, so that
  // x * sigmoid(x) is one polynomial.
  bool isMasking = isa<arith::SelectOp>(op) && operands[0].isPublic();
  if (!isMasking && (extendsFunction || !(isLinear || isa<arith::MulFOp>(op))))
    if (std::optional<LazyTensor> result = layers.apply(
            *formula, llvm::to_vector(llvm::make_pointer_range(operands))))
      return std::move(*result);
  return isa<arith::SelectOp>(op) ? convertSelect(op, operands)
                                  : convertArithmetic(op, operands);
}

LayerFinder::Result
LayerFinder::convertArithmetic(Operation *op,
                               MutableArrayRef<LazyTensor> operands) {
  if (isa<arith::NegFOp>(op))
    return layers.multiply(std::move(operands[0]), -1);
  LazyTensor &a = operands.front(), &b = operands.back();
  switch (Function function = getFunction(op).value_or(Function::Input)) {
  case Function::Add:
    return layers.add(std::move(a), std::move(b));
  case Function::Sub:
    return layers.subtract(std::move(a), std::move(b));
  case Function::Mul:
    // A square computes its one operand once.
    if (op->getOperand(0) == op->getOperand(1))
      b = LazyTensor::of(layers.compute(a));
    return layers.multiply(std::move(a), std::move(b));
  case Function::Div:
    if (b.isPublic())
      return layers.multiply(std::move(a), b.bias.getReciprocals());
    b = layers.apply(function, {LazyTensor::getSplat(b.shape, 1), b});
    return layers.multiply(std::move(a), std::move(b));
  case Function::Max:
  case Function::Min:
    return getExtreme(layers, function, std::move(a), std::move(b));
  default:
    return decline(op, "must be a function of one secret tensor, with the "
                       "same constants for all elements");
  }
}

/// 1 if `condition` is x > 0 or x >= 0, -1 if it is x < 0 or x <= 0, else 0.
static int findTestedSign(const rt::Formula &condition) {
  const rt::Formula::Node &last = condition.steps.back();
  if (last.function != Function::Less && last.function != Function::LessEqual)
    return 0;
  for (int side : {0, 1}) {
    const rt::Formula::Node &bound = condition.steps[last.operands[1 - side]];
    if (condition.steps[last.operands[side]].function == Function::Input &&
        bound.function == Function::Constant &&
        condition.constants[bound.operands[0]] == 0)
      return 2 * side - 1;
  }
  return 0;
}

LayerFinder::Result
LayerFinder::convertSelect(Operation *op,
                           MutableArrayRef<LazyTensor> operands) {
  LazyTensor &condition = operands[0];
  if (condition.isPublic()) {
    LazyTensor opposite =
        layers.subtract(LazyTensor::getSplat(condition.shape, 1), condition);
    LazyTensor chosen = layers.multiply(std::move(operands[1]), condition);
    return layers.add(std::move(chosen),
                      layers.multiply(std::move(operands[2]), opposite));
  }

  // A PReLU, x > 0 ? a x : b x with public slopes, is b x + (a - b) max(x, 0).
  Value x = condition.base;
  int sign = x ? findTestedSign(condition.function) : 0;
  std::optional<CompactTensor> above =
      operands[sign > 0 ? 1 : 2].getMultipleOf(x);
  LazyTensor &below = operands[sign > 0 ? 2 : 1];
  std::optional<CompactTensor> slopes = below.getMultipleOf(x);
  if (sign == 0 || !above || !slopes)
    return decline(op, "must have a public condition, or be a function of one "
                       "secret tensor");
  LazyTensor relu = layers.apply(
      Function::Max, {LazyTensor::of(x), LazyTensor::getSplat(below.shape, 0)});
  return layers.add(
      std::move(below),
      layers.multiply(std::move(relu), above->combine(*slopes, std::minus())));
}

} // namespace weft::packed
