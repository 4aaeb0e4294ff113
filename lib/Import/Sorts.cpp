#include "Sorts.h"

#include "Normalization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "weft/Dialect/HE/IR/HEOps.h"
#include "weft/Interpreter/ClearOps.h"
#include "weft/Interpreter/Scalars.h"

namespace weft {

std::optional<Comparison> Comparison::match(Value truth, Value lhs, Value rhs) {
  Operation *op = truth.getDefiningOp();
  StringRef predicate;
  if (auto reals = dyn_cast_if_present<arith::CmpFOp>(op))
    predicate = stringifyCmpFPredicate(reals.getPredicate());
  if (auto integers = dyn_cast_if_present<arith::CmpIOp>(op);
      integers && integers.getPredicate() < arith::CmpIPredicate::ult)
    predicate = stringifyCmpIPredicate(integers.getPredicate());
  // The predicates are spelt as olt, ult and slt are.
  StringRef relation = predicate.substr(1);
  if (!llvm::is_contained({"lt", "le", "gt", "ge"}, relation))
    return std::nullopt;
  bool isSwapped = op->getOperand(0) != lhs;
  if (op->getOperand(isSwapped) != lhs || op->getOperand(!isSwapped) != rhs)
    return std::nullopt;
  return Comparison{relation.starts_with("g") != isSwapped,
                    relation.ends_with("t")};
}

bool isFilledWithIdentity(Value tensor, bool ofMaximum) {
  auto fill = tensor.getDefiningOp<linalg::FillOp>();
  Value number = fill ? fill.value() : tensor;
  if (APInt integer; matchPattern(number, m_ConstantInt(&integer)))
    return ofMaximum ? integer.isMinSignedValue() : integer.isMaxSignedValue();
  APFloat real(0.0);
  return matchPattern(number, m_ConstantFloat(&real)) &&
         isIdentityOfExtreme(ofMaximum ? rt::Function::Max : rt::Function::Min,
                             real.convertToDouble());
}

bool isLoopIndex(Value value, uint64_t loop) {
  auto cast = value.getDefiningOp<arith::IndexCastOp>();
  auto index = (cast ? cast.getIn() : value).getDefiningOp<linalg::IndexOp>();
  return index && index.getDim() == loop;
}

/// If `op` scans one axis for a maximum or a minimum and its index, the
/// comparison by which a later element replaces the best so far.
static std::optional<Comparison> matchArgmax(linalg::GenericOp op,
                                             unsigned axis) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  Block &body = *op.getBody();
  Value element = body.getArgument(0), best = body.getArgument(1);
  Operation *extreme = body.getTerminator()->getOperand(0).getDefiningOp();
  auto select =
      body.getTerminator()->getOperand(1).getDefiningOp<arith::SelectOp>();
  if (!maps[0].isIdentity() || maps[1] != maps[0].dropResult(axis) ||
      maps[2] != maps[1] || !extreme || !select ||
      !std::ranges::is_permutation(llvm::to_vector(extreme->getOperands()),
                                   std::array{element, best}) ||
      !isLoopIndex(select.getTrueValue(), axis) ||
      select.getFalseValue() != body.getArgument(2))
    return std::nullopt;
  std::optional<Comparison> replaces =
      Comparison::match(select.getCondition(), element, best);
  bool matches =
      replaces &&
      isFilledWithIdentity(op.getOutputs()[0], replaces->isGreater) &&
      (replaces->isGreater
           ? isa<arith::MaximumFOp, arith::MaxNumFOp, arith::MaxSIOp>(extreme)
           : isa<arith::MinimumFOp, arith::MinNumFOp, arith::MinSIOp>(extreme));
  return matches ? replaces : std::nullopt;
}

namespace {

struct ArgmaxToArgsort : OpRewritePattern<linalg::GenericOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(linalg::GenericOp op,
                                PatternRewriter &rewriter) const override {
    SmallVector<unsigned> axes;
    op.getReductionDims(axes);
    if (op.getNumDpsInputs() != 1 || op->getNumResults() != 2 ||
        axes.size() != 1 || op->getResult(1).use_empty())
      return failure();
    std::optional<Comparison> replaces = matchArgmax(op, axes[0]);
    if (!replaces)
      return failure();
    Value x = op.getInputs()[0], result = op->getResult(1);
    SmallVector<int64_t> shape(getShape(x));
    shape[axes[0]] = 1;
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value indices = he::ArgsortOp::create(
        b, RankedTensorType::get(shape, getElementTypeOrSelf(result)), x,
        axes[0], replaces->isGreater, /*first=*/0, !replaces->isStrict);
    rewriter.replaceAllUsesWith(result, reshape(b, indices, getShape(result)));
    return success();
  }
};

/// Moves the slices that are all of a sort's users into the sort.
template <class Op> struct NarrowSort : OpRewritePattern<Op> {
  using OpRewritePattern<Op>::OpRewritePattern;

  LogicalResult matchAndRewrite(Op op,
                                PatternRewriter &rewriter) const override {
    uint64_t dimension = op.getDimension();
    SmallVector<int64_t> shape(op.getType().getShape());
    int64_t first = shape[dimension], end = 0;
    SmallVector<tensor::ExtractSliceOp> slices;
    for (Operation *user : op->getUsers()) {
      auto slice = dyn_cast<tensor::ExtractSliceOp>(user);
      if (!slice || slice->getNumOperands() != 1 ||
          slice.getStaticStride(dimension) != 1)
        return failure();
      int64_t offset = slice.getStaticOffset(dimension);
      first = std::min(first, offset);
      end = std::max(end, offset + slice.getStaticSize(dimension));
      slices.push_back(slice);
    }
    if (slices.empty() || end - first == shape[dimension])
      return failure();
    shape[dimension] = end - first;
    rewriter.modifyOpInPlace(op, [&] {
      op.setFirst(op.getFirst() + first);
      op.getResult().setType(op.getType().clone(shape));
    });
    for (tensor::ExtractSliceOp slice : slices) {
      SmallVector<int64_t> offsets(slice.getStaticOffsets());
      offsets[dimension] -= first;
      rewriter.modifyOpInPlace(slice, [&] { slice.setStaticOffsets(offsets); });
    }
    return success();
  }
};

} // namespace

void simplifySorts(func::FuncOp function) {
  MLIRContext *context = function.getContext();
  RewritePatternSet patterns(context);
  patterns
      .add<ArgmaxToArgsort, NarrowSort<he::SortOp>, NarrowSort<he::ArgsortOp>>(
          context);
  eraseUnusedOps(function);
  walkAndApplyPatterns(function, std::move(patterns));
  eraseUnusedOps(function);
}

} // namespace weft
