#include "Blocks.h"

namespace weft::rns {

LogicalResult checkStraightLine(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return emitError(function.getLoc(), "expected a body of one block");
  for (Operation &op : function.front().without_terminator())
    if (!isa_and_present<RNSDialect>(op.getDialect()) &&
        !op.hasTrait<OpTrait::ConstantLike>())
      return op.emitOpError("is not supported in a function on polynomials");
  return success();
}

void reorderKernels(Block &block, ArrayRef<KernelOp> order) {
  DenseSet<Operation *> placed;
  auto place = [&](auto &self, Operation *op) -> void {
    if (!op || !placed.insert(op).second)
      return;
    for (Value operand : op->getOperands())
      self(self, operand.getDefiningOp());
    op->moveBefore(&block, block.end());
  };
  Operation *terminator = block.getTerminator();
  for (KernelOp kernel : order)
    place(place, kernel);
  place(place, terminator);
}

} // namespace weft::rns
