// Lets a public argument be a layer's weights or its bias.
//
// The compiler does not know such an argument's values. So the clear
// interpreter is given each element's *step* in the function's `ckks.publics`
// in its place. Transposing or broadcasting the steps then works as it does for
// constants, but no arithmetic may touch them.

#include "LayerFinder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "weft/Interpreter/Scalars.h"

namespace weft::packed {

/// The most elements that the public arguments may have together.
constexpr size_t kMaxPublicElements = 1 << 26;

LogicalResult LayerFinder::declarePublicArguments() {
  publicFormula.constant(0);
  size_t inputs = 0;
  for (Value argument : function.getArguments()) {
    if (secrets.contains(argument))
      continue;
    std::optional<rt::Function> rounding =
        getRoundingFunction(argument.getType());
    if ((!rounding && isNarrow(argument.getType())) ||
        inputs + getSize(argument) > kMaxPublicElements)
      return decline(argument.getLoc(),
                     "public arguments must be of f16, bf16, f32 or f64, and "
                     "have at most 2^26 elements in all");
    Slots &steps = clear.values[argument].floats;
    while (steps.size() < getSize(argument)) {
      uint32_t step = publicFormula.input(inputs++);
      steps.emplace_back(rounding ? publicFormula.apply(*rounding, step)
                                  : step);
    }
  }
  return success();
}

LogicalResult LayerFinder::declinePublicSteps(Operation *user) {
  return decline(user, "may only move a public argument, multiply a secret by "
                       "it, or add it to a secret");
}

bool LayerFinder::onlyMovesPublicSteps(Operation *op) const {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured)
    return (Movement::matches(op) || isa<linalg::YieldOp>(op)) &&
           op->getNumRegions() == 0 &&
           llvm::all_of(op->getOperands(), [&](Value value) {
             return holdsPublicSteps(value) || value.getType().isIndex();
           });
  // The body may compute indices, as it does to flip a kernel. Each element of
  // the result must be written, since the initial ones may be numbers.
  Block &body = *structured.getBlock();
  return fromPublicArguments.involves(body.getTerminator()) &&
         llvm::all_of(body,
                      [&](Operation &inner) {
                        return !fromPublicArguments.involves(&inner) ||
                               onlyMovesPublicSteps(&inner);
                      }) &&
         llvm::all_of(structured.getDpsInitsMutable(), [&](OpOperand &init) {
           return structured.getMatchingIndexingMap(&init).isPermutation();
         });
}

LogicalResult LayerFinder::runInClear(Operation *op) {
  if (!fromPublicArguments.involves(op) || onlyMovesPublicSteps(op))
    return clear.run(op);
  return op->use_empty() ? success() : declinePublicSteps(op);
}

CompactTensor LayerFinder::readPublicSteps(Value value,
                                           ArrayRef<int64_t> shape) const {
  std::vector<double> steps;
  for (Complex step : clear.values.at(value).floats)
    steps.push_back(step.real());
  CompactTensor tensor = CompactTensor::compress(shape, steps);
  tensor.holdsPublicSteps = true;
  return tensor;
}

LayerFinder::Result
LayerFinder::contractWithPublicSteps(Operation *user, LazyTensor &x,
                                     Contraction contraction,
                                     ArrayRef<int64_t> shape) {
  std::optional<LazyTensor> result =
      layers.contractWithPublicSteps(x, std::move(contraction), shape);
  if (!result)
    return decline(user, "adds up elements of a public argument");
  return std::move(*result);
}

LayerFinder::Result LayerFinder::convertWithPublicSteps(Operation *op) {
  if (!isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op))
    return declinePublicSteps(op);
  bool isFirst = holdsPublicSteps(op->getOperand(0));
  LazyTensor x = take(op->getOperand(isFirst));
  if (failed(checkComputable(op, x)))
    return failure();
  CompactTensor steps = readPublicSteps(op->getOperand(!isFirst),
                                        isInBody(op) ? publicShape : x.shape);
  if (isa<arith::MulFOp>(op)) {
    auto scaling = Contraction::getIdentity(op->getContext(), x.shape);
    scaling.weights = std::move(steps);
    return contractWithPublicSteps(op, x, std::move(scaling),
                                   SmallVector<int64_t>(x.shape));
  }
  if (isa<arith::AddFOp>(op))
    return layers.addPublicSteps(std::move(x), steps);
  // x - p is -(p - x).
  LazyTensor difference =
      layers.addPublicSteps(layers.multiply(std::move(x), -1), steps);
  return isFirst ? difference : layers.multiply(std::move(difference), -1);
}

} // namespace weft::packed
