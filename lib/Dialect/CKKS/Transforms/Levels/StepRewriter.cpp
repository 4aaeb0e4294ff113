#include "StepRewriter.h"

#include <cmath>

namespace weft::ckks {

using Id = Trace::Id;

Managed StepRewriter::start(Id id, function_ref<Value(Type)> create) {
  double scaleBits = builder.getWidths().value - policy[id].context;
  Type type = builder.getManagedType(trace.steps[id].getType().getSlots(), 0,
                                     LevelBuilder::fit(Scale(), scaleBits));
  return {create(type),     0,
          scaleBits,        policy[id].magnitude,
          /*excessBits=*/0, std::min(policy[id].spareBits, 0.0)};
}

Managed StepRewriter::zeroLike(Id id) {
  return start(id, [&](Type type) { return ZeroOp::create(builder, type); });
}

Managed StepRewriter::copy(Id id, ArrayRef<Managed> operands, Value plain,
                           Scale scale, double scaleBits, unsigned degree) {
  const Trace::Step &step = trace.steps[id];
  Operation *result = builder.clone(*step.getOp());
  for (OpOperand &operand : result->getOpOperands())
    operand.set(isCiphertext(operand.get())
                    ? operands[operand.getOperandNumber()].value
                    : plain);
  unsigned depth = operands.front().depth;
  result->getResult(0).setType(
      builder.getManagedType(step.getType().getSlots(), depth, scale, degree));
  return {result->getResult(0),
          depth,
          scaleBits,
          policy[id].magnitude,
          policy[id].trustedExcess,
          policy[id].spareBits};
}

Managed StepRewriter::copyKeepingScale(Id id, ArrayRef<Managed> operands,
                                       Value plain) {
  const Managed &x = operands.front();
  return copy(
      id, operands, plain, x.getScale(), x.scaleBits,
      std::max(x.getType().getDegree(), operands.back().getType().getDegree()));
}

Managed StepRewriter::rewriteUnary(Id id, Managed x, Value plain) {
  if (policy[id].rescalesFirst && builder.isProduct(x))
    x = builder.rescale(x);
  // A zero can have any scale, so one that a constant is added to is made again
  // at the scale that suits the constant.
  if (x.value.getDefiningOp<ZeroOp>() &&
      !isa<ResizeOp>(trace.steps[id].getOp()))
    x = zeroLike(id);
  return copyKeepingScale(id, x, plain);
}

Managed StepRewriter::rewriteSum(Id id, Managed lhs, Managed rhs) {
  builder.alignAddends(lhs, rhs, policy[id].context);
  Managed sum = copyKeepingScale(id, {lhs, rhs});
  // Matching scales makes a sum larger, so a long recurrence of sums needs a
  // rescale although it never multiplies.
  Widths widths = builder.getWidths();
  if (sum.getSize() > 2 * (widths.value + widths.plain))
    return builder.rescale(builder.record(sum));
  return sum;
}

Managed StepRewriter::rewriteProduct(Id id, Managed lhs, Managed rhs) {
  builder.alignFactors(lhs, rhs);
  return copy(id, {lhs, rhs}, {}, lhs.getScale() * rhs.getScale(),
              lhs.scaleBits + rhs.scaleBits, /*degree=*/2);
}

Managed StepRewriter::rewritePlainProduct(Id id, Managed x, Value plain) {
  if (std::optional<double> factor = getFoldableFactor(trace.steps[id].getOp()))
    return copy(id, x, plain, x.getScale() / Scale(std::abs(*factor)),
                x.scaleBits - std::log2(std::abs(*factor)),
                x.getType().getDegree());

  if (builder.isProduct(x))
    x = builder.rescale(x);
  double scaleBits =
      x.getSize() + builder.getWidths().plain - policy[id].context;
  Scale mantissa =
      builder.getProductMantissa(x.depth) * Scale(policy[id].laterFactor);
  return copy(id, x, plain, LevelBuilder::fit(mantissa, scaleBits), scaleBits,
              1);
}

Managed StepRewriter::rewrite(Id id, ArrayRef<Managed> operands, Value plain) {
  Operation *op = trace.steps[id].getOp();
  ScaleRule rule = getScaleRule(op);
  if (rule == ScaleRule::Any || policy[id].vanishes)
    return zeroLike(id);

  auto operand = [&](unsigned index) {
    return policy.keepsDegreeTwo(op) ? operands[index]
                                     : builder.relinearize(operands[index]);
  };
  Managed x = operand(0);
  switch (rule) {
  case ScaleRule::Same:
    return rewriteUnary(id, x, plain);
  case ScaleRule::Sum:
    return rewriteSum(id, x, operand(1));
  case ScaleRule::Product:
    return rewriteProduct(id, x, operand(1));
  case ScaleRule::PlainProduct:
    return rewritePlainProduct(id, x, plain);
  case ScaleRule::Relinearize:
    return x;
  case ScaleRule::Rescale:
    return builder.rescale(x);
  case ScaleRule::DropLevel:
    return builder.descend(x, builder.getDepthAsFactor(x) + 1,
                           /*mantissa=*/std::nullopt);
  case ScaleRule::Any:
  case ScaleRule::Expanded:
  case ScaleRule::Bootstrap:
    break;
  }
  llvm_unreachable("guards and bootstraps are written by TraceRewriter");
}

} // namespace weft::ckks
