#include "OneHotArguments.h"

#include "BodySlice.h"
#include "Casts.h"
#include "Gathers.h"
#include "IntegerRanges.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Dialect/CKKS/IR/Ports.h"
#include "weft/Support/Loops.h"
#include "weft/contract/OneHot.h"

#include <cmath>

namespace weft {

/// A comparison takes dozens of products, on ciphertexts of many levels. So the
/// client may encrypt this many numbers for each comparison that it saves.
constexpr double kNumbersPerComparison = 16;
/// The longest vector, and the most elements of any tensor.
constexpr int64_t kMaxOneHotLength = 1 << 20;
constexpr int64_t kMaxOneHotElements = 1 << 26;

//===----------------------------------------------------------------------===//
// Choosing the arguments
//===----------------------------------------------------------------------===//

/// The secret arguments of whole numbers whose vectors would fit in a tensor.
static WholeArguments findCandidates(func::FuncOp function) {
  WholeArguments candidates;
  FailureOr<ckks::Ports> ports = ckks::Ports::get(function);
  for (const ckks::Port &port : ports->inputs) {
    if (port.isPublic() || port.isOneHot() || port.resolution != 1 ||
        port.slots != 0 || !function.getArgAttr(port.first, kSecretAttr))
      continue;
    BlockArgument argument = function.getArgument(port.first);
    double first = std::ceil(port.range.low);
    int64_t count = rt::getOneHotLength(first, std::floor(port.range.high));
    if (!getElementTypeOrSelf(argument).isInteger(1) && count > 1 &&
        count <= kMaxOneHotLength && count * port.size() <= kMaxOneHotElements)
      candidates[argument] = {int64_t(first), count};
  }
  return candidates;
}

/// Whether `op` tests for equality, or else for inequality. None if neither.
static std::optional<bool> testsEquality(Operation *op) {
  using namespace arith;
  if (auto compare = dyn_cast<CmpIOp>(op))
    if (CmpIPredicate test = compare.getPredicate();
        test == CmpIPredicate::eq || test == CmpIPredicate::ne)
      return test == CmpIPredicate::eq;
  if (auto compare = dyn_cast<CmpFOp>(op))
    if (CmpFPredicate test = compare.getPredicate();
        test == CmpFPredicate::OEQ || test == CmpFPredicate::UNE)
      return test == CmpFPredicate::OEQ;
  return std::nullopt;
}

/// Whether a lookup is the argument's element itself, in whatever type.
static bool isElement(const Lookup &lookup, WholeRange range) {
  auto numbers = llvm::seq(range.first, range.first + range.count);
  return llvm::equal(numbers, lookup.table.integers) ||
         llvm::equal(numbers, lookup.table.floats,
                     [](int64_t n, Complex z) { return z == double(n); });
}

/// The operands by which one of `arguments` selects: an index of a read, or an
/// element that is tested for equality with a known number. They come last
/// first, and an operation has at most one.
static SmallVector<OpOperand *> findSelections(func::FuncOp function,
                                               const WholeArguments &arguments,
                                               Lookups &lookups) {
  auto selects = [&](OpOperand &operand) {
    Operation *op = operand.getOwner();
    unsigned position = operand.getOperandNumber();
    if (isa<tensor::ExtractOp>(op))
      return position != 0 && lookups.find(operand.get());
    if (!testsEquality(op).has_value() ||
        isa<TensorType>(operand.get().getType()) ||
        !lookups.isKnown(op->getOperand(1 - position)))
      return false;
    std::optional<Lookup> lookup = lookups.find(operand.get());
    return lookup && isElement(*lookup, arguments.lookup(lookup->argument));
  };
  SmallVector<OpOperand *> selections;
  if (!arguments.empty())
    function.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      auto *found = llvm::find_if(op->getOpOperands(), selects);
      if (found != op->getOpOperands().end() && !op->use_empty())
        selections.push_back(found);
    });
  return selections;
}

/// How many comparisons a selection by `argument` would take without vectors.
static double countComparisons(OpOperand &selection, Value argument) {
  Operation *op = selection.getOwner();
  auto parent = dyn_cast<linalg::LinalgOp>(op->getParentOp());
  auto countPoints = [&](Value value) {
    return llvm::product_of(BodySlice(parent, value).getShape(),
                            double(countRuns(parent ? parent : op)));
  };
  if (auto read = dyn_cast<tensor::ExtractOp>(op))
    return countPoints(selection.get()) *
           getShape(read.getTensor())[selection.getOperandNumber() - 1];
  // One test of each element, such as x == 0, is no reason for vectors.
  double points = countPoints(op->getResult(0));
  return points > getSize(argument) ? points : 0;
}

static WholeArguments chooseArguments(func::FuncOp function) {
  WholeArguments arguments = findCandidates(function);
  if (arguments.empty())
    return arguments;
  Lookups lookups(function, arguments);
  DenseMap<Value, double> comparisons;
  for (OpOperand *selection : findSelections(function, arguments, lookups)) {
    Value argument = lookups.find(selection->get())->argument;
    comparisons[argument] += countComparisons(*selection, argument);
  }
  arguments.remove_if([&](const auto &candidate) {
    auto [argument, range] = candidate;
    return getSize(argument) * range.count >
           kNumbersPerComparison * comparisons.lookup(argument);
  });
  return arguments;
}

//===----------------------------------------------------------------------===//
// The arguments of vectors
//===----------------------------------------------------------------------===//

static Range getEnds(WholeRange range) {
  return {double(range.first), double(range.first + range.count - 1)};
}

/// Inserts the argument of vectors after that of their `indices`.
static void insertVectors(func::FuncOp function, BlockArgument indices,
                          WholeRange range) {
  Builder b(function);
  unsigned position = indices.getArgNumber();
  NamedAttrList given(getElementAttrs(function.getArgAttrDict(position)));
  given.set(kRangeAttr, getEnds(range).toAttr(b));
  NamedAttrList attrs;
  attrs.set(kSecretAttr, b.getUnitAttr());
  attrs.set(kRangeAttr, Range{0, 1}.toAttr(b));
  attrs.set(kResolutionAttr, b.getF64FloatAttr(1));
  attrs.set(kOneHotAttr, given.getDictionary(b.getContext()));
  if (Attribute batch = given.get(kBatchAttr))
    attrs.set(kBatchAttr, batch);

  SmallVector<int64_t> shape(getShape(indices));
  shape.push_back(range.count);
  (void)function.insertArgument(
      position + 1, RankedTensorType::get(shape, b.getF64Type()),
      attrs.getDictionary(b.getContext()), indices.getLoc());
}

static Value getVectors(BlockArgument indices) {
  return indices.getOwner()->getArgument(indices.getArgNumber() + 1);
}

/// `vectors` as a matrix, with one of them in each row.
static Value stackVectors(Value vectors) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(vectors.getLoc(),
                                              vectors.getParentBlock());
  ArrayRef<int64_t> shape = getShape(vectors);
  int64_t last = std::ssize(shape) - 1;
  if (last == 0)
    return tensor::ExpandShapeOp::create(
        b, RankedTensorType::get({1, shape.back()}, b.getF64Type()), vectors,
        ArrayRef<ReassociationIndices>{{0, 1}});
  ReassociationIndices rows = llvm::to_vector<2>(llvm::seq(last));
  return b.createOrFold<tensor::CollapseShapeOp>(
      vectors, ArrayRef<ReassociationIndices>{rows, {last}});
}

OneHotArguments::OneHotArguments(func::FuncOp function)
    : function(function), chosen(chooseArguments(function)) {
  for (auto [indices, range] : chosen)
    insertVectors(function, indices, range);
}

/// States that each of `sums`, a product of a one-hot vector with some entries,
/// is one of those entries. Intervals would add them all up.
static void boundByEntries(Value sums, Range entries) {
  sums.getDefiningOp()->setDiscardableAttr(
      kRangeAttr, entries.toAttr(Builder(sums.getContext())));
  sums.getDefiningOp()->setDiscardableAttr(kProvedAttr,
                                           UnitAttr::get(sums.getContext()));
}

/// The indices, as the products of their `vectors` with the numbers of `range`.
static Value decodeIndices(Value vectors, WholeRange range, Type type) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(vectors.getLoc(),
                                              vectors.getParentBlock());
  ArrayRef<int64_t> shape = getShape(vectors);
  auto numbers = llvm::to_vector_of<double>(
      llvm::seq(range.first, range.first + range.count));
  Value weights = arith::ConstantOp::create(
      b,
      DenseElementsAttr::get(RankedTensorType::get(range.count, b.getF64Type()),
                             ArrayRef(numbers)));
  AffineMap each = b.getMultiDimIdentityMap(shape.size());
  Value indices =
      buildSum(b, shape.drop_back(), range.count, b.getF64Type(),
               {{vectors, each}, {weights, each.getMinorSubMap(1)}},
               [](ImplicitLocOpBuilder &inner, ValueRange scalars) -> Value {
                 return arith::MulFOp::create(inner, scalars[0], scalars[1]);
               });
  boundByEntries(indices, getEnds(range));
  if (!isa<TensorType>(type))
    indices = tensor::ExtractOp::create(b, indices, ValueRange());
  return convertFloats(b, indices, type);
}

void OneHotArguments::replaceIndices() {
  for (auto [indices, range] : chosen) {
    if (!indices.use_empty())
      indices.replaceAllUsesWith(
          decodeIndices(getVectors(indices), range, indices.getType()));
    (void)function.eraseArgument(indices.getArgNumber());
  }
}

//===----------------------------------------------------------------------===//
// Rewriting the selections
//===----------------------------------------------------------------------===//

/// The least and the greatest element, if `table` is a finite constant.
static std::optional<Range> findEntryRange(Value table) {
  DenseIntOrFPElementsAttr entries;
  if (!matchPattern(table, m_Constant(&entries)))
    return std::nullopt;
  if (entries.getElementType().isInteger(1))
    return Range{0, 1};
  Interval range = Interval::getEmpty();
  auto add = [&](double x) { range = range.hull(Interval{x, x}); };
  if (holdsIntegers(table))
    for (const APInt &entry : entries.getValues<APInt>())
      add(entry.signedRoundToDouble());
  else
    for (const APFloat &entry : entries.getValues<APFloat>())
      add(FloatAttr::getValueAsDouble(entry));
  if (!std::isfinite(range.width()))
    return std::nullopt;
  return Range{range.low, range.high};
}

LogicalResult OneHotArguments::rewriteRead(OpOperand &index, Lookups &lookups) {
  Lookup lookup = *lookups.find(index.get());
  auto [least, greatest] = std::ranges::minmax(lookup.table.integers);
  if (failed(checkBounds(index, {double(least), double(greatest)})))
    return failure();
  std::optional<Range> entries =
      findEntryRange(index.getOwner()->getOperand(0));

  Value matrix = stackVectors(getVectors(lookup.argument));
  auto readVector = [&](ImplicitLocOpBuilder &b, Value row, Value k) -> Value {
    return tensor::ExtractOp::create(b, matrix, ValueRange{row, k});
  };
  FailureOr<Value> sums =
      expandGather(index, {lookups.buildPositions(index.get()),
                           llvm::to_vector(lookup.table.integers), readVector,
                           getElementTypeOrSelf(matrix)});
  if (succeeded(sums) && entries)
    boundByEntries(*sums, *entries);
  return sums;
}

/// x == c is element c of x's vector, and false if the vector has no such
/// element.
void OneHotArguments::rewriteEquality(OpOperand &side, Lookups &lookups) {
  using namespace arith;
  Operation *test = side.getOwner();
  BlockArgument argument = lookups.find(side.get())->argument;
  auto [first, count] = chosen.lookup(argument);
  ImplicitLocOpBuilder b(test->getLoc(), test);
  Type real = b.getF64Type();
  auto constant = [&](double x) -> Value {
    return ConstantOp::create(b, b.getF64FloatAttr(x));
  };

  Value known = toReal(b, test->getOperand(1 - side.getOperandNumber()),
                       /*isUnsigned=*/false);
  Value offset =
      SubFOp::create(b, convertFloats(b, known, real), constant(first));
  Value isInside = AndIOp::create(
      b, CmpFOp::create(b, CmpFPredicate::OGE, offset, constant(0)),
      CmpFOp::create(b, CmpFPredicate::OLT, offset, constant(count)));
  Value k = FPToSIOp::create(
      b, b.getI64Type(),
      arith::SelectOp::create(b, isInside, offset, constant(0)));
  Value isHeld = CmpFOp::create(b, CmpFPredicate::OEQ, offset,
                                SIToFPOp::create(b, real, k));
  Value element = tensor::ExtractOp::create(
      b, stackVectors(getVectors(argument)),
      ValueRange{lookups.buildPositions(side.get()),
                 IndexCastOp::create(b, b.getIndexType(), k)});
  Value answer = MulFOp::create(b, element, UIToFPOp::create(b, real, isHeld));
  if (!*testsEquality(test))
    answer = SubFOp::create(b, constant(1), answer);
  test->replaceAllUsesWith(ValueRange(toTruth(b, answer)));
}

/// Erases the work on indices that the vectors have made needless. A `linalg`
/// input whose elements are no longer read still gives the loops their bounds.
static void eraseUnusedWork(func::FuncOp function) {
  function.getBody().walk<WalkOrder::PostOrder, ReverseIterator>(
      [](Operation *op) {
        if (isOpTriviallyDead(op))
          return op->erase();
        auto structured = dyn_cast<linalg::LinalgOp>(op);
        if (!structured)
          return;
        ImplicitLocOpBuilder b(op->getLoc(), op);
        for (OpOperand *input : structured.getDpsInputOperands())
          if (Type type = input->get().getType();
              isa<TensorType>(type) &&
              structured.getMatchingBlockArgument(input).use_empty())
            input->set(tensor::EmptyOp::create(b, type, ValueRange()));
      });
}

LogicalResult OneHotArguments::rewriteSelections() {
  // A read with two such indices leaves a new read for the second.
  while (!chosen.empty()) {
    eraseUnusedWork(function);
    Lookups lookups(function, chosen);
    SmallVector<OpOperand *> selections =
        findSelections(function, chosen, lookups);
    if (selections.empty())
      break;
    for (OpOperand *selection : selections)
      if (!isa<tensor::ExtractOp>(selection->getOwner()))
        rewriteEquality(*selection, lookups);
      else if (failed(rewriteRead(*selection, lookups)))
        return failure();
  }
  return success();
}

} // namespace weft
