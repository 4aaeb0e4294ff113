// A read at an index that is not known at compile time. In an embedding,
//
//   y[t, c] = table[x[t], c]
//
// becomes two loop nests, of which the first makes each test only once:
//
//   hot[t, k] = x[t] == k
//   y[t, c]   = sum over k of (hot[t, k] ? table[k, c] : 0)

#include "Gathers.h"

#include "BodySlice.h"
#include "Casts.h"
#include "Integers.h"
#include "mlir/IR/Matchers.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Interpreter/ClearOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace weft {

/// The size of the dimension that `index`, an operand of a read, moves along.
static int64_t getIndexedLength(OpOperand &index) {
  return getShape(
      index.getOwner()->getOperand(0))[index.getOperandNumber() - 1];
}

LogicalResult checkBounds(OpOperand &index, Interval range) {
  int64_t length = getIndexedLength(index);
  if (range.low >= 0 && range.high < length)
    return success();
  return emitError(index.getOwner()->getLoc(),
                   "this index may be anywhere in [")
         << llvm::formatv("{0:F0}, {1:F0}", range.low, range.high)
         << "], but its dimension has size " << length
         << "; narrow the arguments with he.range, or clamp it";
}

/// `entry` if `hot` is true or 1, and otherwise zero, as a `type`. A product is
/// the form that large matrices are packed from.
static Value buildTerm(ImplicitLocOpBuilder &b, Value hot, Value entry,
                       Type type) {
  if (hot.getType() == type && isa<FloatType>(type))
    return arith::MulFOp::create(
        b, hot, convertFloats(b, toReal(b, entry, /*isUnsigned=*/true), type));
  return arith::SelectOp::create(
      b, toTruth(b, hot), entry,
      arith::ConstantOp::create(b, b.getZeroAttr(type)));
}

/// Makes `read` take the element of `sums` at the point of the loops around it.
static void readSums(tensor::ExtractOp read, Value sums) {
  ImplicitLocOpBuilder b(read.getLoc(), read);
  Value sum = tensor::ExtractOp::create(
      b, sums, getLoopIndices(b, getShape(sums).size()));
  sum.getDefiningOp()->setDiscardableAttrs(
      read->getDiscardableAttrDictionary());
  Type type = read.getType();
  read.replaceAllUsesWith(type.isInteger(1) ? toTruth(b, sum)
                                            : convertFloats(b, sum, type));
  read.erase();
}

FailureOr<Value> expandGather(OpOperand &index, const IndexCases &cases) {
  auto read = cast<tensor::ExtractOp>(index.getOwner());
  unsigned axis = index.getOperandNumber() - 1;
  auto parent = dyn_cast<linalg::LinalgOp>(read->getParentOp());
  SmallVector<BodySlice, 0> slices;
  for (auto [i, each] : llvm::enumerate(read.getIndices()))
    slices.emplace_back(parent, i == axis ? cases.key : each);
  if (llvm::any_of(slices, std::mem_fn(&BodySlice::readsOutput)) ||
      (!parent && read->getParentOfType<linalg::LinalgOp>()))
    return emitError(
        read.getLoc(),
        "an index that depends on an argument cannot also depend on "
        "a running value; compute the indices first");
  SmallVector<int64_t> points =
      parent ? parent.getStaticLoopRanges() : SmallVector<int64_t>();
  int64_t count = std::ssize(cases.indices);
  ImplicitLocOpBuilder b(read.getLoc(),
                         parent ? parent.getOperation() : read.getOperation());

  SmallVector<unsigned> own = slices[axis].getLoops();
  SmallVector<int64_t> shape = slices[axis].getShape();
  shape.push_back(count);
  Value hot = buildMap(
      b, shape, cases.answer, slices[axis].getInputs(own, shape.size()),
      [&](ImplicitLocOpBuilder &inner, ValueRange scalars) {
        Value key = slices[axis].clone(inner, own, scalars);
        return cases.holds(inner, key,
                           linalg::IndexOp::create(inner, own.size()));
      });

  SmallVector<unsigned> all =
      llvm::to_vector(llvm::seq<unsigned>(points.size()));
  unsigned loops = all.size() + 1;
  own.push_back(all.size());
  SmallVector<NestInput> inputs = {
      {hot, AffineMap::getMultiDimMapWithTargets(loops, own, b.getContext())},
      {arith::ConstantOp::create(b, b.getIndexTensorAttr(cases.indices)),
       b.getMultiDimIdentityMap(loops).getMinorSubMap(1)}};
  SmallVector<size_t> firstInputs;
  for (auto [i, slice] : llvm::enumerate(slices)) {
    firstInputs.push_back(inputs.size());
    if (i != axis)
      inputs.append(slice.getInputs(all, loops));
  }
  // Integers keep their type, so that it is checked that they do not wrap.
  Type type = isa<FloatType>(cases.answer) && !holdsWideIntegers(read)
                  ? cases.answer
                  : read.getType();
  auto pick = [&](ImplicitLocOpBuilder &inner, ValueRange scalars) {
    SmallVector<Value> indices;
    for (auto [i, slice, first] : llvm::enumerate(slices, firstInputs))
      indices.push_back(
          i == axis ? scalars[1]
                    : slice.clone(inner, all, scalars.drop_front(first)));
    return buildTerm(
        inner, scalars[0],
        tensor::ExtractOp::create(inner, read.getTensor(), indices), type);
  };
  Value sums = buildSum(b, points, count, type, inputs, pick);
  readSums(read, sums);
  return sums;
}

/// What `index` comes from, past operations that only move or cast it.
static Value findOrigin(Value index) {
  Operation *op = index.getDefiningOp();
  if (isa_and_present<arith::ExtSIOp, arith::ExtUIOp, arith::IndexCastOp,
                      tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                      tensor::ExtractOp>(op))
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
/// negative index count from the end, as `i < 0 ? i + n : i`, and
/// replace a label that a loss ignores with a constant.
static BlockArgument findIndexArgument(Value index) {
  index = findOrigin(index);
  if (auto select = index.getDefiningOp<arith::SelectOp>()) {
    auto test =
        findOrigin(select.getCondition()).getDefiningOp<arith::CmpIOp>();
    if (test && test.getPredicate() == arith::CmpIPredicate::slt &&
        matchPattern(test.getRhs(), m_Zero()) &&
        findOrigin(test.getLhs()) == findOrigin(select.getFalseValue()))
      index = findOrigin(test.getLhs());
    else if (matchPattern(findOrigin(select.getFalseValue()), m_Constant()))
      index = findOrigin(select.getTrueValue());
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
    auto compare = [](ImplicitLocOpBuilder &b, Value index, Value k) -> Value {
      return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, index, k);
    };
    IndexCases cases{found->get(),
                     llvm::to_vector(llvm::seq(getIndexedLength(*found))),
                     compare, Builder(function).getI1Type()};
    Interval range = IntegerRanges(function, unknowns).get(found->get());
    if (failed(checkBounds(*found, range)) ||
        failed(expandGather(*found, cases)))
      return failure();
  }
}

} // namespace weft
