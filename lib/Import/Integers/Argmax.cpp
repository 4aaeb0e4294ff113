// An argmax as a scan takes a comparison after another for each element. Here
// each element counts the others that beat it, and the one with none is the
// answer. That takes two comparisons in a row, however many elements there are.

#include "Integers.h"
#include "Nests.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "weft/Analysis/Secretness.h"
#include "weft/Interpreter/ClearOps.h"
#include "weft/Interpreter/Scalars.h"

namespace weft {

/// An argmax with more pairs than this stays a scan.
constexpr double kMostPairs = 1 << 22;

/// The number that all elements of `tensor` are, if a fill or a splat says so.
static std::optional<double> findFill(Value tensor) {
  auto fill = tensor.getDefiningOp<linalg::FillOp>();
  APFloat number(0.0);
  if (!matchPattern(fill ? fill.value() : tensor, m_ConstantFloat(&number)))
    return std::nullopt;
  return number.convertToDouble();
}

/// If `op` scans one axis for a maximum or a minimum and its index, the
/// comparison by which a later element replaces the best so far.
static arith::CmpFOp matchArgmax(linalg::GenericOp op) {
  if (op.getNumDpsInputs() != 1 || op->getNumResults() != 2 ||
      op.getNumReductionLoops() != 1 || op->getResult(1).use_empty() ||
      !holdsWideIntegers(op->getResult(1)))
    return nullptr;
  SmallVector<unsigned> axis;
  op.getReductionDims(axis);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  Block &body = *op.getBody();
  ValueRange pair = ValueRange(body.getArguments()).take_front(2);
  Operation *extreme = body.getTerminator()->getOperand(0).getDefiningOp();
  auto select =
      body.getTerminator()->getOperand(1).getDefiningOp<arith::SelectOp>();
  std::optional<double> start = findFill(op.getOutputs()[0]);
  if (!maps[0].isIdentity() || maps[1] != maps[0].dropResult(axis[0]) ||
      maps[2] != maps[1] || !extreme || !select || !start ||
      !isIdentityOfExtreme(getFunction(extreme).value_or(rt::Function::Add),
                           *start) ||
      !std::ranges::is_permutation(llvm::to_vector(extreme->getOperands()),
                                   llvm::to_vector(pair)) ||
      select.getFalseValue() != body.getArgument(2))
    return nullptr;

  auto cast = select.getTrueValue().getDefiningOp<arith::IndexCastOp>();
  auto index = (cast ? cast.getIn() : select.getTrueValue())
                   .getDefiningOp<linalg::IndexOp>();
  auto compare = select.getCondition().getDefiningOp<arith::CmpFOp>();
  using enum arith::CmpFPredicate;
  std::array greater = {OGT, OGE, UGT, UGE}, less = {OLT, OLE, ULT, ULE};
  bool matches = index && index.getDim() == axis[0] && compare &&
                 llvm::equal(compare->getOperands(), pair) &&
                 llvm::is_contained(
                     getFunction(extreme) == rt::Function::Max ? greater : less,
                     compare.getPredicate());
  return matches ? compare : nullptr;
}

static void comparePairs(linalg::GenericOp op, arith::CmpFOp replaces) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value x = op.getInputs()[0];
  ArrayRef<int64_t> shape = getShape(x);
  SmallVector<unsigned> axes;
  op.getReductionDims(axes);
  unsigned axis = axes[0], rank = shape.size();
  int64_t length = shape[axis];
  if (length < 2 || double(getSize(x)) * length > kMostPairs)
    return;

  auto countLoss = [&](ImplicitLocOpBuilder &inner, ValueRange) -> Value {
    SmallVector<Value> point = getLoopIndices(inner, rank + 1);
    Value own = point[axis], step = point.pop_back_val();
    // The rivals of element 2 are 0, 1, 3, 4 and so on.
    Value isLater =
        arith::CmpIOp::create(inner, arith::CmpIPredicate::slt, step, own);
    Value next = arith::AddIOp::create(
        inner, step, arith::ConstantIndexOp::create(inner, 1));
    auto read = [&](Value ifLater, Value ifEarlier) -> Value {
      point[axis] = arith::SelectOp::create(inner, isLater, ifLater, ifEarlier);
      return tensor::ExtractOp::create(inner, x, point);
    };
    // The source's own comparison decides a tie as the scan would.
    IRMapping pair;
    pair.map(replaces.getLhs(), read(own, next));
    pair.map(replaces.getRhs(), read(step, own));
    Value laterWins = inner.clone(*replaces, pair)->getResult(0);
    Value wins = arith::UIToFPOp::create(inner, inner.getF64Type(), laterWins);
    Value one = arith::ConstantOp::create(inner, inner.getF64FloatAttr(1));
    return arith::SelectOp::create(
        inner, isLater, arith::SubFOp::create(inner, one, wins), wins);
  };
  Value losses = buildSum(b, shape, length - 1, b.getF64Type(), {}, countLoss);

  Value result = op->getResult(1);
  Type integer = getElementTypeOrSelf(result);
  auto pickIndex = [&](ImplicitLocOpBuilder &inner, ValueRange) -> Value {
    SmallVector<Value> point = getLoopIndices(inner, rank);
    Value position = point.pop_back_val();
    point.insert(point.begin() + axis, position);
    Value isBest = arith::CmpFOp::create(
        inner, arith::CmpFPredicate::OLT,
        tensor::ExtractOp::create(inner, losses, point),
        arith::ConstantOp::create(inner, inner.getF64FloatAttr(0.5)));
    if (!integer.isIndex())
      position = arith::IndexCastOp::create(inner, integer, position);
    return arith::SelectOp::create(
        inner, isBest, position,
        arith::ConstantOp::create(inner, inner.getZeroAttr(integer)));
  };
  result.replaceAllUsesWith(
      buildSum(b, getShape(result), length, integer, {}, pickIndex));
  if (op->use_empty())
    op.erase();
}

void rewriteArgmax(func::FuncOp function) {
  Dependence secrets = findSecrets(function);
  SmallVector<std::pair<linalg::GenericOp, arith::CmpFOp>> found;
  function.walk([&](linalg::GenericOp op) {
    if (arith::CmpFOp replaces = matchArgmax(op);
        replaces && secrets.contains(op.getInputs()[0]))
      found.emplace_back(op, replaces);
  });
  for (auto [op, replaces] : found)
    comparePairs(op, replaces);
}

} // namespace weft
