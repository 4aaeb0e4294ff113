// Rewrites `linalg` bodies as straight-line scalar code whose reductions can be
// recognized.

#include "Normalization.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "llvm/ADT/SetVector.h"

namespace weft {

/// Makes `read` use index 0 wherever its branch is not taken, since its own
/// index may be out of bounds there.
static void guard(tensor::ExtractOp read, Value condition, bool isThen) {
  ImplicitLocOpBuilder b(read.getLoc(), read);
  Value zero = arith::ConstantIndexOp::create(b, 0);
  for (OpOperand &index : read.getIndicesMutable())
    index.set(arith::SelectOp::create(b, condition, isThen ? index.get() : zero,
                                      isThen ? zero : index.get()));
}

/// Makes `assertion` hold wherever its branch is not taken.
static void guard(cf::AssertOp assertion, Value condition, bool isThen) {
  ImplicitLocOpBuilder b(assertion.getLoc(), assertion);
  Value yes = arith::ConstantIntOp::create(b, 1, /*width=*/1);
  Value test = assertion.getArg();
  assertion.getArgMutable().assign(arith::SelectOp::create(
      b, condition, isThen ? test : yes, isThen ? yes : test));
}

/// Whether `condition` may come from a comparison of floats, and so from a real
/// argument of the function.
static bool mayCompareFloats(Value condition) {
  SetVector<Value> sources;
  sources.insert(condition);
  for (size_t i = 0; i < sources.size(); ++i) {
    Operation *op = sources[i].getDefiningOp();
    if (op ? op->getNumRegions() != 0 || isa<arith::CmpFOp>(op)
           : getElementTypeOrSelf(sources[i]).isInteger(1))
      return true;
    if (op)
      sources.insert_range(op->getOperands());
  }
  return false;
}

static void runBothBranches(scf::IfOp branch) {
  // Indices must stay known at compile time, so they are guarded only by a
  // condition that is known too.
  bool isKnown = !mayCompareFloats(branch.getCondition());
  for (Region &region : branch->getRegions())
    for (Block &block : region) {
      if (isKnown)
        for (auto read : block.getOps<tensor::ExtractOp>())
          guard(read, branch.getCondition(), &block == branch.thenBlock());
      block.walk([&](cf::AssertOp assertion) {
        guard(assertion, branch.getCondition(), &block == branch.thenBlock());
      });
      for (Operation &op :
           llvm::make_early_inc_range(block.without_terminator()))
        op.moveBefore(branch);
    }
  ImplicitLocOpBuilder b(branch.getLoc(), branch);
  for (auto [i, result] : llvm::enumerate(branch.getResults()))
    result.replaceAllUsesWith(arith::SelectOp::create(
        b, branch.getCondition(), branch.thenYield().getOperand(i),
        branch.elseYield().getOperand(i)));
  branch.erase();
}

/// Casts `x` to `type` without rounding. The cast is placed as early in `body`
/// as possible, so that it dominates every user.
static Value castTo(Type type, Value x, Block &body) {
  if (x.getType() == type)
    return x;
  auto b = ImplicitLocOpBuilder::atBlockBegin(x.getLoc(), &body);
  if (x.getParentBlock() == &body)
    b.setInsertionPointAfterValue(x);
  return UnrealizedConversionCastOp::create(b, type, x).getResult(0);
}

/// Removes the `extf` and `truncf` from all work on the secret accumulator
/// `old`, and does that work in the accumulator's type. Secrets are never
/// rounded, so no value changes, and no cast then hides the reduction's
/// combiner.
static void keepWidth(BlockArgument old) {
  auto isCast = llvm::IsaPred<arith::ExtFOp, arith::TruncFOp>;
  auto isFloat = [](Value value) { return isa<FloatType>(value.getType()); };
  Block &body = *old.getOwner();
  SetVector<Operation *> users(old.user_begin(), old.user_end());
  for (size_t i = 0; i < users.size(); ++i)
    users.insert_range(users[i]->getUsers());
  Operation *yield = body.getTerminator();
  users.remove(yield);
  if (!isFloat(old) || llvm::none_of(users, isCast) ||
      llvm::any_of(users, [&](Operation *op) {
        return op->getBlock() != &body || isa<arith::BitcastOp>(op) ||
               !op->hasTrait<OpTrait::Elementwise>() ||
               (isCast(op) && op->hasAttr(kRangeAttr));
      }))
    return;

  SmallVector<Type> yielded(yield->getOperandTypes());
  for (Operation *op : users)
    for (Value result : op->getResults())
      if (isFloat(result))
        result.setType(old.getType());
  // Cast each value only once. A maximum written as a comparison and a select
  // is recognized only if both read the same values.
  DenseMap<Value, Value> casts;
  for (Operation *op : users) {
    if (isCast(op)) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
      continue;
    }
    for (OpOperand &operand : op->getOpOperands()) {
      if (!isFloat(operand.get()) || operand.get().getType() == old.getType())
        continue;
      Value &cast = casts[operand.get()];
      cast = cast ? cast : castTo(old.getType(), operand.get(), body);
      operand.set(cast);
    }
  }
  for (auto [operand, type] : llvm::zip_equal(yield->getOpOperands(), yielded))
    operand.set(castTo(type, operand.get(), body));
}

/// Turns `(old + a) - b` into `old + ((0 + a) - b)`, so that the body is
/// recognized as a reduction. `a` must be secret, or else the new inner sum
/// might be public, and would be rounded.
static void addOldValueLast(BlockArgument old, OpOperand &yielded,
                            const Dependence &secrets) {
  unsigned length = 0;
  for (Value sum = old; sum != yielded.get(); ++length) {
    if (!sum.hasOneUse())
      return;
    Operation *next = *sum.user_begin();
    if (!isa<arith::AddFOp>(next) &&
        !(isa<arith::SubFOp>(next) && next->getOperand(0) == sum))
      return;
    // An attribute on a partial sum, such as a promise, would be wrong once
    // `old` is left out of that sum.
    if (!next->getDiscardableAttrDictionary().empty())
      return;
    sum = next->getResult(0);
  }
  if (length < 2 || !yielded.get().hasOneUse())
    return;
  OpOperand &use = *old.use_begin();
  if (!secrets.contains(use.getOwner()->getOperand(1 - use.getOperandNumber())))
    return;
  auto b = ImplicitLocOpBuilder::atBlockBegin(yielded.get().getLoc(),
                                              old.getOwner());
  old.replaceAllUsesWith(
      arith::ConstantOp::create(b, b.getZeroAttr(old.getType())));
  b.setInsertionPoint(yielded.getOwner());
  yielded.set(arith::AddFOp::create(b, old, yielded.get()));
}

static LogicalResult flatten(linalg::LinalgOp op) {
  WalkResult walk = op.getBlock()->walk([](Operation *inner) -> WalkResult {
    if (!inner->hasTrait<OpTrait::ConstantLike>() &&
        llvm::any_of(inner->getResultTypes(), llvm::IsaPred<TensorType>))
      return emitError(inner->getLoc(),
                       "this body can compute only scalars; move the tensor "
                       "out of it, or use scf.for");
    if (auto branch = dyn_cast<scf::IfOp>(inner))
      runBothBranches(branch);
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

/// For each reduction with a secret accumulator, the body's argument for the
/// accumulator and the operand that yields its next value.
static SmallVector<std::pair<BlockArgument, OpOperand *>>
findSecretAccumulators(func::FuncOp function, const Dependence &secrets) {
  SmallVector<std::pair<BlockArgument, OpOperand *>> found;
  function.walk([&](linalg::LinalgOp op) {
    for (OpOperand &init : op.getDpsInitsMutable())
      if (BlockArgument old = op.getMatchingBlockArgument(&init);
          op.getNumReductionLoops() != 0 && secrets.contains(old))
        found.emplace_back(old, op.getMatchingYieldValue(&init));
  });
  return found;
}

LogicalResult flattenBodies(func::FuncOp function) {
  WalkResult walk = function.walk(
      [](linalg::LinalgOp op) -> WalkResult { return flatten(op); });
  if (walk.wasInterrupted())
    return failure();
  auto accumulators = findSecretAccumulators(function, findSecrets(function));
  for (auto [old, yielded] : accumulators)
    keepWidth(old);
  // Analyze secretness again, to cover the casts that `keepWidth` added.
  Dependence secrets = findSecrets(function);
  for (auto [old, yielded] : accumulators)
    addOldValueLast(old, *yielded, secrets);
  return success();
}

} // namespace weft
