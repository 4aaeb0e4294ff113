// Rewrites the many ways in which people and exporters write a maximum, a
// conditional sum, a quotient or a test for NaN into the forms that packing
// recognizes.

#include "Normalization.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"

namespace weft {

/// Replaces `op` with `replacement`, which takes over its attributes.
static LogicalResult replace(PatternRewriter &rewriter, Operation *op,
                             Operation *replacement) {
  replacement->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  rewriter.replaceOp(op, replacement);
  return success();
}

namespace {

/// Turns `a > b ? a : b` and its variants into a maximum or a minimum.
struct SelectToMinMax : OpRewritePattern<arith::SelectOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(arith::SelectOp op,
                                PatternRewriter &rewriter) const override {
    auto compare = op.getCondition().getDefiningOp<arith::CmpFOp>();
    if (!compare || compare->hasAttr(kDomainLowerAttr) ||
        compare->hasAttr(kDegreeAttr))
      return failure();
    using enum arith::CmpFPredicate;
    Value greater = compare.getLhs(), lesser = compare.getRhs();
    if (llvm::is_contained({OLT, OLE, ULT, ULE}, compare.getPredicate()))
      std::swap(greater, lesser);
    else if (!llvm::is_contained({OGT, OGE, UGT, UGE}, compare.getPredicate()))
      return failure();
    if (op.getTrueValue() == greater && op.getFalseValue() == lesser)
      return replace(
          rewriter, op,
          arith::MaximumFOp::create(rewriter, op.getLoc(), greater, lesser));
    if (op.getTrueValue() == lesser && op.getFalseValue() == greater)
      return replace(
          rewriter, op,
          arith::MinimumFOp::create(rewriter, op.getLoc(), greater, lesser));
    return failure();
  }
};

/// Turns `c ? sum + t : sum` into `sum + (c ? t : 0)`, which is linear in the
/// sum. A public sum is left as it is written, so that it rounds as written.
struct HoistSumFromSelect : OpRewritePattern<arith::SelectOp> {
  HoistSumFromSelect(MLIRContext *context, const Dependence &secrets)
      : OpRewritePattern(context), secrets(secrets) {}

  LogicalResult matchAndRewrite(arith::SelectOp op,
                                PatternRewriter &rewriter) const override {
    for (bool addsIfTrue : {true, false}) {
      Value sum = addsIfTrue ? op.getFalseValue() : op.getTrueValue();
      auto add = (addsIfTrue ? op.getTrueValue() : op.getFalseValue())
                     .getDefiningOp<arith::AddFOp>();
      if (!add || !isa<BlockArgument>(sum) || !secrets.contains(sum) ||
          add->hasAttr(kRangeAttr) ||
          !llvm::is_contained(add->getOperands(), sum))
        continue;
      Location loc = op.getLoc();
      Value term = add->getOperand(add.getLhs() == sum);
      Value zero = arith::ConstantOp::create(
          rewriter, loc, rewriter.getZeroAttr(sum.getType()));
      Value chosen = arith::SelectOp::create(rewriter, loc, op.getCondition(),
                                             addsIfTrue ? term : zero,
                                             addsIfTrue ? zero : term);
      return replace(rewriter, op,
                     arith::AddFOp::create(rewriter, loc, sum, chosen));
    }
    return failure();
  }

  const Dependence &secrets;
};

/// Turns `if (c) sum + t else sum` into `sum + (if (c) 0 + t else 0)`, where
/// `sum` is a secret that a loop carries. Either branch may add to the sum,
/// subtract from it, or leave it.
struct HoistSumFromIf : OpRewritePattern<scf::IfOp> {
  HoistSumFromIf(MLIRContext *context, const Dependence &secrets)
      : OpRewritePattern(context), secrets(secrets) {}

  LogicalResult matchAndRewrite(scf::IfOp branch,
                                PatternRewriter &rewriter) const override {
    bool isChanged = false;
    for (OpResult result : branch->getResults())
      isChanged |= hoist(branch, result, rewriter);
    return success(isChanged);
  }

  /// The operand through which a branch that yields `yielded` reads `sum`. Null
  /// unless the branch yields `sum`, or `sum` plus or minus a term.
  static OpOperand *findUse(OpOperand &yielded, Value sum) {
    Operation *op = yielded.get().getDefiningOp();
    if (!isa_and_present<arith::AddFOp, arith::SubFOp>(op) ||
        !op->hasOneUse() || op->hasAttr(kRangeAttr) ||
        op->hasAttr(kDomainLowerAttr) ||
        op->getBlock() != yielded.getOwner()->getBlock())
      return yielded.get() == sum ? &yielded : nullptr;
    unsigned side = isa<arith::AddFOp>(op) && op->getOperand(0) != sum;
    return op->getOperand(side) == sum ? &op->getOpOperand(side) : nullptr;
  }

  bool hoist(scf::IfOp branch, OpResult result,
             PatternRewriter &rewriter) const {
    auto loop = branch->getParentOfType<LoopLikeOpInterface>();
    if (!loop || !isa<FloatType>(getElementTypeOrSelf(result)))
      return false;
    unsigned index = result.getResultNumber();
    for (Value sum : loop.getRegionIterArgs()) {
      std::array uses = {findUse(branch.thenYield()->getOpOperand(index), sum),
                         findUse(branch.elseYield()->getOpOperand(index), sum)};
      if (!secrets.contains(sum) || llvm::is_contained(uses, nullptr))
        continue;
      rewriter.setInsertionPoint(branch);
      Value zero = arith::ConstantOp::create(
          rewriter, branch.getLoc(), rewriter.getZeroAttr(sum.getType()));
      for (OpOperand *use : uses)
        rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(zero); });
      rewriter.setInsertionPointAfter(branch);
      auto total =
          arith::AddFOp::create(rewriter, branch.getLoc(), sum, result);
      rewriter.replaceAllUsesExcept(result, total, total);
      rewriter.modifyOpInPlace(branch, [&] {
        if (Attribute range = branch->removeDiscardableAttr(kRangeAttr))
          total->setDiscardableAttr(kRangeAttr, range);
      });
      return true;
    }
    return false;
  }

  const Dependence &secrets;
};

/// Collects the operations that a replaced one read, since they may be dead.
/// The walk driver lets a pattern erase only the operation that it matched.
struct SourceCollector : RewriterBase::Listener {
  void notifyOperationErased(Operation *op) override {
    sources.remove(op);
    for (Value operand : op->getOperands())
      if (Operation *source = operand.getDefiningOp())
        sources.insert(source);
  }

  SetVector<Operation *> sources;
};

} // namespace

/// Whether `a` and `b` are one value, or read the same element of one tensor.
static bool areSame(Value a, Value b) {
  auto op = dyn_cast<linalg::LinalgOp>(a.getParentBlock()->getParentOp());
  auto getInput = [&](Value value) -> OpOperand * {
    auto argument = dyn_cast<BlockArgument>(value);
    return op && argument && argument.getOwner() == op.getBlock() &&
                   argument.getArgNumber() < op.getNumDpsInputs()
               ? op.getMatchingOpOperand(argument)
               : nullptr;
  };
  OpOperand *x = getInput(a), *y = getInput(b);
  return a == b ||
         (x && y && x->get() == y->get() &&
          op.getMatchingIndexingMap(x) == op.getMatchingIndexingMap(y));
}

/// No input is a NaN. An index that such a test chooses then depends on no
/// argument.
static LogicalResult foldTestForNaN(arith::CmpFOp op,
                                    PatternRewriter &rewriter) {
  if (!op.getType().isInteger(1) || !areSame(op.getLhs(), op.getRhs()))
    return failure();
  APFloat any(0.0);
  rewriter.replaceOpWithNewOp<arith::ConstantIntOp>(
      op, applyCmpPredicate(op.getPredicate(), any, any), /*width=*/1);
  return success();
}

/// PyTorch divides integers as floats. Only as integers is a whole quotient no
/// tie.
static LogicalResult raiseFloorDivision(arith::FPToSIOp op,
                                        PatternRewriter &rewriter) {
  Value a, b;
  if (!matchPattern(op.getIn(),
                    m_Op<math::FloorOp>(m_Op<arith::DivFOp>(
                        m_Op<arith::SIToFPOp>(matchers::m_Any(&a)),
                        m_Op<arith::SIToFPOp>(matchers::m_Any(&b))))) ||
      a.getType() != op.getType() || b.getType() != op.getType())
    return failure();
  return replace(rewriter, op,
                 arith::FloorDivSIOp::create(rewriter, op.getLoc(), a, b));
}

static void applyAndEraseDead(func::FuncOp function,
                              RewritePatternSet patterns) {
  SourceCollector collector;
  walkAndApplyPatterns(function, std::move(patterns), &collector);
  // Erasing an operation adds its own sources.
  IRRewriter rewriter(function.getContext(), &collector);
  while (!collector.sources.empty())
    if (Operation *source = collector.sources.pop_back_val();
        isOpTriviallyDead(source))
      rewriter.eraseOp(source);
}

void rewriteIntegerIdioms(func::FuncOp function) {
  RewritePatternSet patterns(function.getContext());
  patterns.add(foldTestForNaN).add(raiseFloorDivision);
  applyAndEraseDead(function, std::move(patterns));
}

void rewriteIdioms(func::FuncOp function) {
  // The analysis stays valid: only block arguments are looked up in it, and no
  // rewrite changes those.
  Dependence secrets = findSecrets(function);
  MLIRContext *context = function.getContext();
  RewritePatternSet patterns(context);
  // `sum + t > sum ? sum + t : sum` is taken as a maximum, not as a sum.
  patterns.add<SelectToMinMax>(context, /*benefit=*/2);
  patterns.add<HoistSumFromSelect, HoistSumFromIf>(context, secrets);
  applyAndEraseDead(function, std::move(patterns));
}

} // namespace weft
