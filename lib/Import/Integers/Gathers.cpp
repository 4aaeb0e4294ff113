// A read at an index that is not known at compile time. In an embedding,
//
//   y[t, c] = table[x[t], c]
//
// becomes two loop nests, of which the first makes each comparison only once:
//
//   hot[t, k] = x[t] == k
//   y[t, c]   = sum over k of (hot[t, k] ? table[k, c] : 0)

#include "Integers.h"
#include "Nests.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Interpreter/ClearOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace weft {
namespace {

/// The work of a `linalg` body that one of its values needs, and nothing if the
/// value comes from outside.
class BodySlice {
public:
  BodySlice(linalg::LinalgOp parent, Value root) : parent(parent), root(root) {
    if (parent) {
      usedLoops.resize(parent.getNumLoops());
      collect(root);
    }
  }

  bool readsOutput() const { return hasOutput; }
  /// The parent's loops on which the value depends.
  SmallVector<unsigned> getLoops() const {
    return llvm::to_vector(usedLoops.set_bits());
  }

  /// What a nest of `count` loops must read, if its first ones are `loops` of
  /// the parent's.
  SmallVector<NestInput> getInputs(ArrayRef<unsigned> loops, unsigned count) {
    SmallVector<AffineExpr> renamed(
        usedLoops.size(), getAffineConstantExpr(0, root.getContext()));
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

  /// Computes the value again in such a nest, from the elements of its inputs.
  Value clone(ImplicitLocOpBuilder &b, ArrayRef<unsigned> loops,
              ValueRange scalars) const {
    IRMapping mapping;
    mapping.map(arguments, scalars);
    for (Operation *op : operations)
      if (auto index = dyn_cast<linalg::IndexOp>(b.clone(*op, mapping)))
        index.setDim(llvm::find(loops, index.getDim()) - loops.begin());
    return mapping.lookupOrDefault(root);
  }

private:
  void collect(Value value) {
    if (value.getParentBlock() != parent.getBlock() ||
        !seen.insert(value).second)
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

  linalg::LinalgOp parent;
  Value root;
  DenseSet<Value> seen;
  SmallVector<BlockArgument> arguments;
  /// Each comes after those that it reads.
  SetVector<Operation *> operations;
  llvm::SmallBitVector usedLoops;
  bool hasOutput = false;
};

} // namespace

/// Expands the index number `axis` of a read.
static LogicalResult expandGather(tensor::ExtractOp read, unsigned axis) {
  auto parent = dyn_cast<linalg::LinalgOp>(read->getParentOp());
  SmallVector<BodySlice, 0> slices;
  for (Value index : read.getIndices())
    slices.emplace_back(parent, index);
  if (llvm::any_of(slices, std::mem_fn(&BodySlice::readsOutput)) ||
      (!parent && read->getParentOfType<linalg::LinalgOp>()))
    return emitError(
        read.getLoc(),
        "an index that depends on an argument cannot also depend on "
        "a running value; compute the indices first");
  SmallVector<int64_t> points =
      parent ? parent.getStaticLoopRanges() : SmallVector<int64_t>();
  int64_t length = getShape(read.getTensor())[axis];
  ImplicitLocOpBuilder b(read.getLoc(),
                         parent ? parent.getOperation() : read.getOperation());

  SmallVector<unsigned> own = slices[axis].getLoops();
  SmallVector<int64_t> shape =
      llvm::map_to_vector(own, [&](unsigned loop) { return points[loop]; });
  shape.push_back(length);
  Value hot = buildMap(
      b, shape, b.getI1Type(), slices[axis].getInputs(own, shape.size()),
      [&](ImplicitLocOpBuilder &inner, ValueRange scalars) -> Value {
        return arith::CmpIOp::create(
            inner, arith::CmpIPredicate::eq,
            slices[axis].clone(inner, own, scalars),
            linalg::IndexOp::create(inner, own.size()));
      });

  SmallVector<unsigned> all =
      llvm::to_vector(llvm::seq<unsigned>(points.size()));
  unsigned loops = all.size() + 1;
  own.push_back(all.size());
  SmallVector<NestInput> inputs = {
      {hot, AffineMap::getMultiDimMapWithTargets(loops, own, b.getContext())}};
  SmallVector<size_t> firstInputs;
  for (auto [i, slice] : llvm::enumerate(slices)) {
    firstInputs.push_back(inputs.size());
    if (i != axis)
      inputs.append(slice.getInputs(all, loops));
  }
  auto pick = [&](ImplicitLocOpBuilder &inner, ValueRange scalars) -> Value {
    SmallVector<Value> indices;
    for (auto [i, slice, first] : llvm::enumerate(slices, firstInputs))
      indices.push_back(
          i == axis ? linalg::IndexOp::create(inner, all.size())
                    : slice.clone(inner, all, scalars.drop_front(first)));
    return arith::SelectOp::create(
        inner, scalars.front(),
        tensor::ExtractOp::create(inner, read.getTensor(), indices),
        arith::ConstantOp::create(inner, inner.getZeroAttr(read.getType())));
  };
  Value gathered = buildSum(b, points, length, read.getType(), inputs, pick);

  b.setInsertionPoint(read);
  SmallVector<Value> point = getLoopIndices(b, all.size());
  read.getTensorMutable().assign(gathered);
  read.getIndicesMutable().assign(point);
  return success();
}

/// What `index` comes from, past operations that only move or cast it.
static Value findOrigin(Value index) {
  Operation *op = index.getDefiningOp();
  if (isa_and_present<arith::IndexCastOp, tensor::CollapseShapeOp,
                      tensor::ExpandShapeOp, tensor::ExtractOp>(op))
    return findOrigin(op->getOperand(0));
  if (auto structured = dyn_cast_if_present<linalg::LinalgOp>(op))
    return findOrigin(structured.getBlock()->getTerminator()->getOperand(
        cast<OpResult>(index).getResultNumber()));
  auto structured =
      dyn_cast<linalg::LinalgOp>(index.getParentBlock()->getParentOp());
  if (op || !structured)
    return index;
  OpOperand *operand =
      structured.getMatchingOpOperand(cast<BlockArgument>(index));
  return structured.isDpsInput(operand) ? findOrigin(operand->get()) : index;
}

/// The argument of which `index` is an element, or null. Exporters let a
/// negative index count from the end, as `i < 0 ? i + n : i`.
static BlockArgument findIndexArgument(Value index) {
  index = findOrigin(index);
  if (auto select = index.getDefiningOp<arith::SelectOp>()) {
    auto test =
        findOrigin(select.getCondition()).getDefiningOp<arith::CmpIOp>();
    if (test && test.getPredicate() == arith::CmpIPredicate::slt &&
        matchPattern(test.getRhs(), m_Zero()) &&
        findOrigin(test.getLhs()) == findOrigin(select.getFalseValue()))
      index = findOrigin(test.getLhs());
  }
  return isa<func::FuncOp>(index.getParentBlock()->getParentOp())
             ? dyn_cast<BlockArgument>(index)
             : nullptr;
}

void boundIndexArguments(func::FuncOp function) {
  llvm::SmallMapVector<unsigned, int64_t, 2> lengths;
  function.walk([&](tensor::ExtractOp read) {
    for (auto [index, length] :
         llvm::zip_equal(read.getIndices(), getShape(read.getTensor())))
      if (BlockArgument argument = findIndexArgument(index)) {
        int64_t &least =
            lengths.try_emplace(argument.getArgNumber(), length).first->second;
        least = std::min(least, length);
      }
  });
  Builder builder(function);
  for (auto [position, length] : lengths)
    if (!function.getArgAttr(position, kRangeAttr) && length > 1)
      function.setArgAttr(position, kRangeAttr,
                          Range{0, length - 1.0}.toAttr(builder));
}

LogicalResult expandGathers(func::FuncOp function) {
  // An expansion makes new reads, for any other indices, so all starts again.
  for (;;) {
    Dependence unknowns(SmallVector<Value>(function.getArguments()));
    OpOperand *found = nullptr;
    function.walk([&](tensor::ExtractOp read) {
      for (OpOperand &index : read.getIndicesMutable())
        found = !found && unknowns.contains(index.get()) ? &index : found;
    });
    if (!found)
      return success();
    auto read = cast<tensor::ExtractOp>(found->getOwner());
    unsigned axis = found->getOperandNumber() - 1;
    Interval range = IntegerRanges(function, unknowns).get(found->get());
    if (int64_t length = getShape(read.getTensor())[axis];
        range.low < 0 || range.high >= length)
      return emitError(read.getLoc(), "this index may be anywhere in [")
             << llvm::formatv("{0:F0}, {1:F0}", range.low, range.high)
             << "], but its dimension has size " << length
             << "; narrow the arguments with he.range, or clamp it";
    if (failed(expandGather(read, axis)))
      return failure();
  }
}

} // namespace weft
