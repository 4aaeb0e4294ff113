#include "BodySlice.h"

#include "mlir/IR/IRMapping.h"

namespace weft {

BodySlice::BodySlice(linalg::LinalgOp parent, Value root)
    : parent(parent), root(root) {
  if (parent) {
    usedLoops.resize(parent.getNumLoops());
    collect(root);
  }
}

SmallVector<int64_t> BodySlice::getShape() {
  return llvm::map_to_vector(getLoops(), [&](unsigned loop) {
    return parent.getStaticLoopRanges()[loop];
  });
}

SmallVector<NestInput> BodySlice::getInputs(ArrayRef<unsigned> loops,
                                            unsigned count) {
  SmallVector<AffineExpr> renamed(usedLoops.size(),
                                  getAffineConstantExpr(0, root.getContext()));
  for (auto [position, loop] : llvm::enumerate(loops))
    renamed[loop] = getAffineDimExpr(position, root.getContext());
  return llvm::map_to_vector(arguments, [&](BlockArgument argument) {
    OpOperand *operand = parent.getMatchingOpOperand(argument);
    return NestInput{
        operand->get(),
        parent.getMatchingIndexingMap(operand).replaceDimsAndSymbols(
            renamed, {}, count, 0)};
  });
}

Value BodySlice::clone(ImplicitLocOpBuilder &b, ArrayRef<unsigned> loops,
                       ValueRange scalars) const {
  IRMapping mapping;
  mapping.map(arguments, scalars);
  for (Operation *op : operations)
    if (auto index = dyn_cast<linalg::IndexOp>(b.clone(*op, mapping)))
      index.setDim(llvm::find(loops, index.getDim()) - loops.begin());
  return mapping.lookupOrDefault(root);
}

void BodySlice::collect(Value value) {
  if (value.getParentBlock() != parent.getBlock() || !seen.insert(value).second)
    return;
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    OpOperand *operand = parent.getMatchingOpOperand(argument);
    hasOutput |= parent.isDpsInit(operand);
    usedLoops |=
        getUnusedDimsBitVector(parent.getMatchingIndexingMap(operand)).flip();
    arguments.push_back(argument);
    return;
  }
  Operation *op = value.getDefiningOp();
  op->walk([&](Operation *inner) {
    for (Value operand : inner->getOperands())
      collect(operand);
  });
  if (auto index = dyn_cast<linalg::IndexOp>(op))
    usedLoops.set(index.getDim());
  operations.insert(op);
}

} // namespace weft
