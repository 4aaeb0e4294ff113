#include "Secrets.h"

#include "mlir/IR/TypeUtilities.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Interpreter/Clear.h"
#include "weft/Support/Loops.h"

namespace weft {

bool holdsCiphertexts(Value value) {
  return isa<ckks::CiphertextType>(getElementTypeOrSelf(value));
}

Secrets::Secrets(func::FuncOp function) {
  values.insert_range(function.getArguments());
  function.walk([&](Operation *op) {
    for (Value result : op->getResults())
      if (holdsCiphertexts(result)) {
        values.insert(result);
        markAround(op);
      }
  });
  for (size_t next = 0; next < values.size(); ++next)
    for (OpOperand &use : values[next].getUses())
      if (!givesOnlyShape(use))
        propagate(use);
}

void Secrets::markAround(Operation *op) {
  while (op && operations.insert(op).second)
    op = op->getParentOp();
}

void Secrets::propagate(OpOperand &use) {
  Operation *op = use.getOwner();
  markAround(op);
  // Initial and yielded values line up with the results, at the end.
  size_t fromEnd = op->getNumOperands() - use.getOperandNumber();
  bool isYield = op->hasTrait<OpTrait::IsTerminator>();
  if (isYield)
    op = op->getParentOp();
  if ((!isYield && !isSourceLoop(op)) || fromEnd > op->getNumResults()) {
    values.insert_range(op->getResults());
    return;
  }
  size_t index = op->getNumResults() - fromEnd;
  values.insert(op->getResult(index));
  if (isSourceLoop(op))
    values.insert(getLoopBody(op).getArgument(1 + index));
}

} // namespace weft
