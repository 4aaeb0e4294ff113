// Erases work that no result needs, and that could not be done on secrets:
// run-time assertions and unused results of `linalg` operations.

#include "Normalization.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"

namespace weft {

/// Erases `op` if it is dead, and then the operations that only it used.
static void eraseIfDead(Operation *op) {
  SetVector<Operation *> work;
  for (work.insert(op); !work.empty();) {
    Operation *next = work.pop_back_val();
    if (!isOpTriviallyDead(next))
      continue;
    for (Value operand : next->getOperands())
      if (Operation *source = operand.getDefiningOp())
        work.insert(source);
    next->erase();
  }
}

/// Whether the assertion's condition, and those of the `scf.if`s around it, are
/// all known at compile time.
static bool isKnown(cf::AssertOp assertion, const Dependence &unknowns) {
  for (Operation *op = assertion; op; op = op->getParentOp())
    if (isa<cf::AssertOp, scf::IfOp>(op) &&
        unknowns.contains(op->getOperand(0)))
      return false;
  return true;
}

void dropRunTimeAssertions(func::FuncOp function) {
  Dependence unknowns(SmallVector<Value>(function.getArguments()));
  SmallVector<cf::AssertOp> dropped;
  function.walk([&](cf::AssertOp assertion) {
    if (!isKnown(assertion, unknowns))
      dropped.push_back(assertion);
  });
  for (cf::AssertOp assertion : dropped) {
    Operation *test = assertion.getArg().getDefiningOp();
    assertion.erase();
    if (test)
      eraseIfDead(test);
  }
}

void eraseUnusedOps(func::FuncOp function) {
  Dependence unknowns(SmallVector<Value>(function.getArguments()));
  function.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (unknowns.involves(op) && isOpTriviallyDead(op) &&
        llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
      op->erase();
  });
}

/// Whether a used result or an assertion depends on the running value `old`.
static bool isNeeded(linalg::LinalgOp op, Value old) {
  Dependence readers(old, op);
  bool needed = llvm::any_of(op->getResults(), [&](Value result) {
    return !result.use_empty() && readers.contains(result);
  });
  op->walk(
      [&](cf::AssertOp assertion) { needed |= readers.involves(assertion); });
  return needed;
}

/// The usual case is PyTorch's maximum, which also computes an index that is
/// seldom used.
void dropUnusedResults(func::FuncOp function) {
  function.walk([](linalg::LinalgOp op) {
    if (op->use_empty())
      return;
    for (OpResult result : op->getResults()) {
      OpOperand *init = op.getDpsInitOperand(result.getResultNumber());
      BlockArgument old = op.getMatchingBlockArgument(init);
      if (!result.use_empty() || isNeeded(op, old))
        continue;
      OpOperand *yielded = op.getMatchingYieldValue(init);
      Operation *source = yielded->get().getDefiningOp();
      yielded->set(old);
      if (source)
        eraseIfDead(source);
    }
  });
}

} // namespace weft
