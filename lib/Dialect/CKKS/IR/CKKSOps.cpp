// The verifiers, folders and canonicalizations of the ckks operations.

#include "weft/Dialect/CKKS/IR/CKKSOps.h"

#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/Dialect/Utils/Syntax.h"
#include "weft/Support/FormulaText.h"
#include "weft/Support/Loops.h"

using namespace weft;
using namespace weft::ckks;

#include "weft/Dialect/CKKS/IR/CKKSEnums.cpp.inc"

#define GET_OP_CLASSES
#include "weft/Dialect/CKKS/IR/CKKSOps.cpp.inc"

//===----------------------------------------------------------------------===//
// Verifiers
//===----------------------------------------------------------------------===//

namespace {
/// The properties of a ciphertext that an operation may change.
enum Changes : unsigned {
  Nothing = 0,
  SlotCount = 1,
  Level = 2,
  TheScale = 4,
  Degree = 8,
};
} // namespace

static LogicalResult verifyAgainstPlan(Operation *op, CiphertextType type) {
  if (!type.getManaged())
    return success();
  PlanAttr plan = PlanAttr::lookup(op);
  if (!plan)
    return op->emitOpError("has a level, but the module has no 'ckks.plan'");
  if (type.getLevel() >= plan.countLevels())
    return op->emitOpError("is at level ")
           << type.getLevel() << ", but the plan's top level is "
           << plan.countLevels() - 1;
  if (type.getSlots() > 1U << (plan.getLogN() - 1))
    return op->emitOpError("has more slots than a ring of degree 2^")
           << plan.getLogN() << " holds";
  return success();
}

/// Checks that every ciphertext operand is like the result, but for `changes`.
static LogicalResult verifyTypes(Operation *op, unsigned changes) {
  CiphertextType result = getCiphertextType(op->getResult(0));
  if (failed(verifyAgainstPlan(op, result)))
    return failure();
  auto mismatch = [&](StringRef what, const auto &from, const auto &to) {
    return op->emitOpError("cannot change the ")
           << what << " from " << from << " to " << to;
  };
  for (Value operand :
       llvm::make_filter_range(op->getOperands(), isCiphertext)) {
    CiphertextType type = getCiphertextType(operand);
    if (type.getManaged() != result.getManaged())
      return op->emitOpError("mixes ciphertexts with and without levels");
    if (failed(verifyAgainstPlan(op, type)))
      return failure();
    if (!(changes & SlotCount) && type.getSlots() != result.getSlots())
      return mismatch("slots", type.getSlots(), result.getSlots());
    if (!(changes & Level) && type.getLevel() != result.getLevel())
      return mismatch("level", type.getLevel(), result.getLevel());
    if (!(changes & TheScale) && !type.getScale().isCloseTo(result.getScale()))
      return mismatch("scale", type.getScale().str(), result.getScale().str());
    if (!(changes & Degree) && type.getDegree() != result.getDegree())
      return mismatch("degree", type.getDegree(), result.getDegree());
  }
  return success();
}

static LogicalResult verifyDegree(Operation *op, Value value, unsigned degree) {
  CiphertextType type = getCiphertextType(value);
  if (!type.getManaged() || type.getDegree() == degree)
    return success();
  return op->emitOpError("needs ")
         << (value.getDefiningOp() == op ? "a result" : "an operand")
         << " of degree " << degree << ", not " << type.getDegree();
}

static LogicalResult verifyScale(Operation *op, Scale expected) {
  Scale scale = getCiphertextType(op->getResult(0)).getScale();
  if (scale.isCloseTo(expected))
    return success();
  return op->emitOpError("yields the scale ")
         << expected.str() << ", not " << scale.str();
}

template <class Op> static LogicalResult verifySum(Op op) {
  return failure(
      failed(verifyTypes(op, Degree)) ||
      failed(verifyDegree(op, op,
                          std::max(op.getLhs().getType().getDegree(),
                                   op.getRhs().getType().getDegree()))));
}

template <class Op> static LogicalResult verifyPlain(Op op, unsigned changes) {
  int64_t length = op.getPlain().getType().getNumElements();
  if (length != op.getType().getSlots())
    return op.emitOpError("has a plaintext of ")
           << length << " elements for " << op.getType().getSlots() << " slots";
  return verifyTypes(op, changes);
}

template <class Op> static LogicalResult verifyKeySwitch(Op op) {
  return failure(failed(verifyTypes(op, Nothing)) ||
                 failed(verifyDegree(op, op.getInput(), 1)));
}

LogicalResult ZeroOp::verify() { return verifyTypes(*this, Nothing); }
LogicalResult AddOp::verify() { return verifySum(*this); }
LogicalResult SubOp::verify() { return verifySum(*this); }
LogicalResult NegateOp::verify() { return verifyTypes(*this, Nothing); }
LogicalResult AddPlainOp::verify() { return verifyPlain(*this, Nothing); }
LogicalResult SubPlainOp::verify() { return verifyPlain(*this, Nothing); }
LogicalResult MulPlainOp::verify() { return verifyPlain(*this, TheScale); }
LogicalResult ConjugateOp::verify() { return verifyKeySwitch(*this); }
LogicalResult RotateOp::verify() { return verifyKeySwitch(*this); }
LogicalResult ResizeOp::verify() { return verifyTypes(*this, SlotCount); }

LogicalResult MulMonomialOp::verify() { return verifyTypes(*this, Nothing); }
LogicalResult PickOp::verify() { return verifyPick(*this); }

LogicalResult MulOp::verify() {
  if (failed(verifyTypes(*this, TheScale | Degree)) ||
      failed(verifyDegree(*this, getLhs(), 1)) ||
      failed(verifyDegree(*this, getRhs(), 1)) ||
      failed(verifyDegree(*this, getResult(), 2)))
    return failure();
  return verifyScale(*this, getLhs().getType().getScale() *
                                getRhs().getType().getScale());
}

LogicalResult PromiseOp::verify() {
  if (!Range::fromAttr(getRange()))
    return emitOpError("needs a range of two finite numbers, [low, high]");
  if (getUsed().size() > getType().getSlots())
    return emitOpError("covers more slots than there are");
  if (auto ends = getTrusted();
      ends && !(ends->size() == 2 && ends->front() <= ends->back()))
    return emitOpError("needs a trusted range of two numbers, low and high");
  return verifyTypes(*this, Nothing);
}

LogicalResult GuardOp::verify() {
  if (getType().getManaged())
    return emitOpError("must be written out before it is given a level");
  std::optional<Range> range = Range::fromAttr(getRange());
  if (!range || range->low == range->high)
    return emitOpError("needs a range of two finite numbers, low < high");
  if (getSquarings() < 1 || getSquarings() > kMaxSquarings)
    return emitOpError("needs from 1 to ") << kMaxSquarings << " squarings";
  uint32_t slots = getInput().getType().getSlots();
  if (getUsed().size() > slots || slots > getType().getSlots())
    return emitOpError("covers more slots than there are");
  return verifyTypes(*this, SlotCount);
}

LogicalResult MapOp::verify() {
  if (getType().getManaged())
    return emitOpError("must be approximated before it is given a level");
  if (llvm::Error error = parseFormula(getFormula()).takeError())
    return emitOpError("has a bad formula: ") << toString(std::move(error));
  if (getUsed().size() > getType().getSlots())
    return emitOpError("covers more slots than there are");
  if (getDegree() && (*getDegree() == 0 || *getDegree() >= kMaxCoefficients))
    return emitOpError("needs a degree from 1 to ") << kMaxCoefficients - 1;
  if (getGap() && (!getGap()->isNormal() || getGap()->isNegative()))
    return emitOpError("needs a positive gap");
  return verifyTypes(*this, Nothing);
}

LogicalResult PolynomialOp::verify() {
  if (getType().getManaged())
    return emitOpError("must be expanded before it is given a level");
  std::optional<Range> interval = Range::fromAttr(getInterval());
  if (!interval || interval->low == interval->high)
    return emitOpError("needs an interval of two finite numbers, low < high");
  if (getCoefficients().empty() ||
      getCoefficients().size() > kMaxCoefficients ||
      !llvm::all_of(getCoefficients(),
                    [](double c) { return std::isfinite(c); }))
    return emitOpError("needs from 1 to ")
           << kMaxCoefficients << " finite coefficients";
  return verifyTypes(*this, Nothing);
}

LogicalResult SumOp::verify() {
  if (getType().getManaged())
    return emitOpError("must be expanded before it is given a level");
  if (getType().getSlots() > getInput().getType().getSlots())
    return emitOpError("cannot have more slots than its input");
  return verifyTypes(*this, SlotCount);
}

LogicalResult LinearTransformOp::verify() {
  if (getType().getManaged())
    return emitOpError("must be expanded before it is given a level");
  ArrayRef<int64_t> shape = getDiagonals().getType().getShape();
  if (shape[0] != std::ssize(getOffsets()) || shape[1] != getType().getSlots())
    return emitOpError("needs diagonals of shape ")
           << getOffsets().size() << "x" << getType().getSlots();
  return verifyTypes(*this, Nothing);
}

LogicalResult RelinearizeOp::verify() {
  return failure(failed(verifyTypes(*this, Degree)) ||
                 failed(verifyDegree(*this, getInput(), 2)) ||
                 failed(verifyDegree(*this, getResult(), 1)));
}

LogicalResult RescaleOp::verify() {
  if (failed(verifyTypes(*this, Level | TheScale)))
    return failure();
  CiphertextType input = getInput().getType();
  if (!input.getManaged())
    return success();
  PlanAttr plan = PlanAttr::lookup(*this);
  BasisRef from = plan.getBasis(input.getLevel());
  BasisRef to = plan.getBasis(getType().getLevel());
  bool leavesBootstrappingLevels =
      input.getLevel() >= plan.getLevels().size() && !includes(to, from);
  if (input.getLevel() != getType().getLevel() + 1 &&
      !leavesBootstrappingLevels)
    return emitOpError("must go down exactly one level");
  return verifyScale(*this,
                     input.getScale() / getDivisor(plan.getPrimes(), from, to));
}

static LogicalResult verifyPlanBootstraps(Operation *op) {
  if (PlanAttr plan = PlanAttr::lookup(op); plan && plan.getBootstrap())
    return success();
  return op->emitOpError("needs a 'ckks.plan' with a bootstrap shape");
}

LogicalResult BootstrapOp::verify() {
  if (failed(verifyTypes(*this, Level | TheScale)) ||
      failed(verifyDegree(*this, getInput(), 1)))
    return failure();
  if (getBound() && (!getBound()->isNormal() || getBound()->isNegative()))
    return emitOpError("needs a positive bound");
  if (!getType().getManaged())
    return success();
  if (failed(verifyPlanBootstraps(*this)))
    return failure();
  PlanAttr plan = PlanAttr::lookup(*this);
  BootstrapShape shape = plan.getBootstrap().getValue();
  for (CiphertextType type : {getInput().getType(), getType()})
    if (type.getLevel() < shape.getInputLevel() ||
        type.getLevel() >= plan.getLevels().size())
      return emitOpError("works between levels ")
             << shape.getInputLevel() << " and " << plan.getLevels().size() - 1;
  if (getType().getSlots() > shape.slots)
    return emitOpError("has more slots than the plan's shape");
  return success();
}

LogicalResult BootstrapSiteOp::verify() {
  if (getType().getManaged())
    return emitOpError("needs a ciphertext without a level");
  ArrayRef<int32_t> runs = getRuns();
  if (getLevels().size() != runs.size() || getGroups().size() != runs.size())
    return emitOpError("needs levels and a group for each of its runs");
  if (llvm::adjacent_find(runs, std::greater_equal()) != runs.end())
    return emitOpError("needs its runs in ascending order");
  if (failed(verifyPlanBootstraps(*this)))
    return failure();
  int most = PlanAttr::lookup(*this).getLevelsBetweenBootstraps();
  for (int32_t levels : getLevels())
    if (levels < 0 || levels > most)
      return emitOpError("can leave from 0 to ") << most << " levels";
  return success();
}

LogicalResult ModRaiseOp::verify() {
  if (failed(verifyPlanBootstraps(*this)) ||
      failed(verifyTypes(*this, SlotCount | Level | TheScale)) ||
      failed(verifyDegree(*this, getInput(), 1)))
    return failure();
  if (getInput().getType().getLevel() != 0 || getType().getLevel() == 0 ||
      getType().getSlots() != 1U << (PlanAttr::lookup(*this).getLogN() - 1))
    return emitOpError("takes level 0 to a higher one with every slot");
  return success();
}

LogicalResult TilesOp::verify() {
  if (getType().getRank() != 1 ||
      getType().getNumElements() != getValue().getSlots())
    return emitOpError("needs a vector of ")
           << getValue().getSlots() << " elements";
  return success();
}

LogicalResult DiagonalOp::verify() {
  int64_t length = getType().getNumElements();
  if (length == 0 || length % getValue().getValue().period() != 0)
    return emitOpError("needs a whole number of periods of ")
           << getValue().getValue().period();
  return success();
}

LogicalResult DropLevelOp::verify() {
  if (failed(verifyTypes(*this, Level)))
    return failure();
  if (!getType().getManaged())
    return success();
  PlanAttr plan = PlanAttr::lookup(*this);
  unsigned from = getInput().getType().getLevel();
  unsigned to = getType().getLevel();
  if (!includes(plan.getBasis(from), plan.getBasis(to)))
    return emitOpError("cannot reach level ")
           << to << ", which has primes that level " << from << " lacks";
  return success();
}

//===----------------------------------------------------------------------===//
// Folders and canonicalizations
//===----------------------------------------------------------------------===//

static bool isZero(Value value) { return value.getDefiningOp<ZeroOp>(); }

/// Folds to `value` if `condition` holds and that keeps the type.
static OpFoldResult foldTo(Operation *op, Value value, bool condition = true) {
  if (condition && value.getType() == op->getResult(0).getType())
    return value;
  return {};
}

template <class Op> static OpFoldResult foldInvolution(Op op) {
  if (auto inner = op.getInput().template getDefiningOp<Op>())
    return foldTo(op, inner.getInput());
  return foldTo(op, op.getInput(), isZero(op.getInput()));
}

static LogicalResult replaceWithZero(Operation *op, PatternRewriter &rewriter,
                                     bool condition) {
  if (condition)
    rewriter.replaceOpWithNewOp<ZeroOp>(op, op->getResult(0).getType());
  return success(condition);
}

OpFoldResult AddOp::fold(FoldAdaptor) {
  if (isZero(getLhs()))
    return foldTo(*this, getRhs());
  return foldTo(*this, getLhs(), isZero(getRhs()));
}

OpFoldResult SubOp::fold(FoldAdaptor) {
  return foldTo(*this, getLhs(), isZero(getRhs()));
}

LogicalResult SubOp::canonicalize(SubOp op, PatternRewriter &rewriter) {
  if (isZero(op.getLhs()) && op.getRhs().getType() == op.getType()) {
    rewriter.replaceOpWithNewOp<NegateOp>(op, op.getType(), op.getRhs());
    return success();
  }
  return replaceWithZero(op, rewriter, op.getLhs() == op.getRhs());
}

LogicalResult MulOp::canonicalize(MulOp op, PatternRewriter &rewriter) {
  return replaceWithZero(op, rewriter, llvm::any_of(op.getOperands(), isZero));
}

OpFoldResult NegateOp::fold(FoldAdaptor) { return foldInvolution(*this); }
OpFoldResult ConjugateOp::fold(FoldAdaptor) { return foldInvolution(*this); }

OpFoldResult AddPlainOp::fold(FoldAdaptor adaptor) {
  return foldTo(*this, getInput(), getRealSplat(adaptor.getPlain()) == 0.0);
}

OpFoldResult SubPlainOp::fold(FoldAdaptor adaptor) {
  return foldTo(*this, getInput(), getRealSplat(adaptor.getPlain()) == 0.0);
}

OpFoldResult MulPlainOp::fold(FoldAdaptor adaptor) {
  return foldTo(*this, getInput(), getRealSplat(adaptor.getPlain()) == 1.0);
}

LogicalResult MulPlainOp::canonicalize(MulPlainOp op,
                                       PatternRewriter &rewriter) {
  return replaceWithZero(op, rewriter,
                         isZero(op.getInput()) ||
                             getRealSplat(op.getPlain()) == 0.0);
}

OpFoldResult RotateOp::fold(FoldAdaptor) {
  if (getSteps() == 0 || isZero(getInput()))
    return foldTo(*this, getInput());
  // If the inner rotation has other users, merging saves no key switch and may
  // cost a key.
  if (auto inner = getInput().getDefiningOp<RotateOp>();
      inner && inner->hasOneUse()) {
    setOffset(getSteps() + inner.getSteps());
    getInputMutable().assign(inner.getInput());
    return getResult();
  }
  if (getOffset() == getSteps())
    return {};
  setOffset(getSteps());
  return getResult();
}

OpFoldResult ResizeOp::fold(FoldAdaptor) { return foldTo(*this, getInput()); }
OpFoldResult SumOp::fold(FoldAdaptor) { return foldTo(*this, getInput()); }

OpFoldResult TilesOp::fold(FoldAdaptor) { return getValue(); }
OpFoldResult DiagonalOp::fold(FoldAdaptor) { return getValue(); }

OpFoldResult PickOp::fold(FoldAdaptor adaptor) {
  if (auto counter = dyn_cast_if_present<IntegerAttr>(adaptor.getCounter()))
    return getChoices()[counter.getValue().getZExtValue() %
                        getChoices().size()];
  return foldTo(*this, getChoices().front(), llvm::all_equal(getChoices()));
}
