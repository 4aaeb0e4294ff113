#include "Lookups.h"

#include "BodySlice.h"
#include "IntegerRanges.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace weft {

Lookups::Lookups(func::FuncOp function, const WholeArguments &arguments)
    : arguments(arguments),
      unknowns(SmallVector<Value>(function.getArguments())) {}

std::optional<Lookup> Lookups::find(Value value) {
  std::optional<Lookup> lookup = isKnown(value) ? std::nullopt : trace(value);
  return lookup && lookup->argument ? lookup : std::nullopt;
}

/// The `linalg` operation of which `value` is a result, or an argument of the
/// body. Otherwise null.
static linalg::LinalgOp getStructuredOwner(Value value) {
  Operation *op = value.getDefiningOp();
  return dyn_cast<linalg::LinalgOp>(op ? op
                                       : value.getParentBlock()->getParentOp());
}

std::optional<Lookup> Lookups::trace(Value value) {
  if (auto found = traced.find(value); found != traced.end())
    return found->second;
  linalg::LinalgOp owner = getStructuredOwner(value);
  std::optional<Lookup> lookup;
  if (auto result = dyn_cast<OpResult>(value))
    lookup =
        owner ? traceResult(owner, result) : traceOperation(result.getOwner());
  else
    lookup = owner ? traceInput(owner, cast<BlockArgument>(value))
                   : traceArgument(cast<BlockArgument>(value));
  return traced[value] = lookup;
}

std::optional<Lookup> Lookups::traceArgument(BlockArgument argument) const {
  const auto *found = arguments.find(argument);
  if (found == arguments.end())
    return std::nullopt;
  auto [first, count] = found->second;
  Lookup lookup{argument, argument, {}};
  for (int64_t number : llvm::seq(first, first + count))
    if (holdsIntegers(argument))
      lookup.table.integers.push_back(
          llvm::SignExtend64(number, getWidth(argument)));
    else
      lookup.table.floats.emplace_back(number);
  return lookup;
}

std::optional<Lookup> Lookups::traceInput(linalg::LinalgOp op,
                                          BlockArgument element) {
  OpOperand *operand = op.getMatchingOpOperand(element);
  AffineMap map = op.getMatchingIndexingMap(operand);
  std::optional<Lookup> lookup =
      op.isDpsInput(operand) &&
              map.isProjectedPermutation(/*allowZeroInResults=*/true)
          ? trace(operand->get())
          : std::nullopt;
  if (!lookup || !lookup->source)
    return lookup;
  // The first input that reads the same elements stands for all of them.
  for (OpOperand *input : op.getDpsInputOperands())
    if (std::optional<Lookup> other = trace(input->get());
        other && other->source == lookup->source &&
        op.getMatchingIndexingMap(input) == map) {
      lookup->source = op.getMatchingBlockArgument(input);
      break;
    }
  return lookup;
}

/// Whether each point of `op` reads the element of `input` that has the indices
/// of the one that it writes to `output`.
static bool readsInPlace(linalg::LinalgOp op, OpOperand *input,
                         OpOperand *output) {
  ArrayRef<int64_t> shape = getShape(output->get());
  return getShape(input->get()) == shape &&
         llvm::all_of(llvm::enumerate(shape), [&](auto dimension) {
           auto [i, size] = dimension;
           return size == 1 ||
                  op.getMatchingIndexingMap(input).getResult(i) ==
                      op.getMatchingIndexingMap(output).getResult(i);
         });
}

std::optional<Lookup> Lookups::traceResult(linalg::LinalgOp op,
                                           OpResult result) {
  OpOperand *init = op.getDpsInitOperand(result.getResultNumber());
  if (!op.getMatchingIndexingMap(init).isPermutation())
    return std::nullopt;
  std::optional<Lookup> lookup = trace(op.getMatchingYieldValue(init)->get());
  if (!lookup || !lookup->source)
    return lookup;
  auto element = dyn_cast<BlockArgument>(lookup->source);
  OpOperand *input = element && element.getOwner() == op.getBlock()
                         ? op.getMatchingOpOperand(element)
                         : nullptr;
  bool isInPlace = input && isa<TensorType>(input->get().getType()) &&
                   readsInPlace(op, input, init);
  lookup->source = isInPlace ? trace(input->get())->source : result;
  return lookup;
}

std::optional<Lookup> Lookups::traceOperation(Operation *op) {
  if (op->getNumResults() != 1 || op->getNumRegions() != 0)
    return std::nullopt;
  if (Attribute constant; matchPattern(op, m_Constant(&constant))) {
    if (auto splat = dyn_cast<SplatElementsAttr>(constant))
      constant = splat.resizeSplat(splat.getType().clone({1}));
    else if (isa<ElementsAttr>(constant))
      return std::nullopt;
    std::optional<ClearValue> number = ClearValue::fromAttr(constant);
    return number ? std::optional(Lookup{{}, {}, *number}) : std::nullopt;
  }
  if (op->hasTrait<OpTrait::Elementwise>())
    return tabulate(op, op->getOperands(), ClearValues());
  if (countDataOperands(op) != 1)
    return std::nullopt;

  Value data = op->getOperand(0);
  ValueRange indices = op->getOperands().drop_front();
  if (llvm::all_of(indices, [&](Value index) { return isKnown(index); })) {
    std::optional<Lookup> lookup = trace(data);
    if (lookup && lookup->source)
      lookup->source = op->getResult(0);
    return lookup;
  }
  // A lookup in a constant table, such as a map from tokens to buckets.
  Attribute constant;
  if (!isa<tensor::ExtractOp>(op) || !holdsIntegers(data) ||
      !matchPattern(data, m_Constant(&constant)))
    return std::nullopt;
  std::optional<ClearValue> table = ClearValue::fromAttr(constant);
  return table ? tabulate(op, indices, {{data, *table}}) : std::nullopt;
}

/// Runs `op` on the tables of `operands`. `values` has its other operands.
std::optional<Lookup> Lookups::tabulate(Operation *op, ValueRange operands,
                                        ClearValues values) {
  Lookup result;
  for (Value operand : operands) {
    std::optional<Lookup> lookup = trace(operand);
    if (!lookup ||
        (lookup->source && result.source && lookup->source != result.source))
      return std::nullopt;
    if (lookup->source)
      result = {lookup->argument, lookup->source, {}};
    values[operand] = std::move(lookup->table);
  }
  // An operation that is undefined somewhere is refused later, if at all.
  ScopedDiagnosticHandler silence(op->getContext(), [](Diagnostic &) {});
  FailureOr<ClearValue> table = evaluateInClear(op, values);
  if (failed(table))
    return std::nullopt;
  result.table = std::move(*table);
  // Secrets are real numbers, but constants round to their types.
  if (!result.source)
    for (Complex &number : result.table.floats)
      number = roundToType(op->getResult(0).getType(), number);
  return result;
}

static Type getPositionsType(Value like) {
  Type index = IndexType::get(like.getContext());
  auto tensor = dyn_cast<TensorType>(like.getType());
  return tensor ? tensor.clone(index) : index;
}

/// Does to the positions of the argument's elements all that moved the elements
/// themselves.
Value Lookups::buildPositions(Value value) {
  Value source = trace(value)->source;
  ImplicitLocOpBuilder b(source.getLoc(), source.getContext());
  b.setInsertionPointAfterValue(source);
  linalg::LinalgOp owner = getStructuredOwner(source);

  if (auto result = dyn_cast<OpResult>(source); result && owner) {
    OpOperand *init = owner.getDpsInitOperand(result.getResultNumber());
    BodySlice slice(owner,
                    buildPositions(owner.getMatchingYieldValue(init)->get()));
    auto loops = llvm::map_to_vector(
        owner.getMatchingIndexingMap(init).getResults(), [](AffineExpr loop) {
          return cast<AffineDimExpr>(loop).getPosition();
        });
    return buildMap(b, getShape(source), b.getIndexType(),
                    slice.getInputs(loops, loops.size()),
                    [&](ImplicitLocOpBuilder &inner, ValueRange scalars) {
                      return slice.clone(inner, loops, scalars);
                    });
  }
  if (owner) {
    OpOperand *input = owner.getMatchingOpOperand(cast<BlockArgument>(source));
    Value positions = buildPositions(input->get());
    if (!isa<TensorType>(positions.getType()))
      return positions;
    auto indices = llvm::map_to_vector(
        owner.getMatchingIndexingMap(input).getResults(),
        [&](AffineExpr index) -> Value {
          if (auto loop = dyn_cast<AffineDimExpr>(index))
            return linalg::IndexOp::create(b, loop.getPosition());
          return arith::ConstantIndexOp::create(b, 0);
        });
    return tensor::ExtractOp::create(b, positions, indices);
  }
  if (Operation *move = source.getDefiningOp()) {
    Operation *copy = b.clone(*move);
    copy->setDiscardableAttrs(b.getDictionaryAttr({}));
    copy->setOperand(0, buildPositions(move->getOperand(0)));
    copy->getResult(0).setType(getPositionsType(source));
    return copy->getResult(0);
  }
  ClearValue all;
  llvm::append_range(all.integers, llvm::seq<int64_t>(getSize(source)));
  return arith::ConstantOp::create(b, all.toAttr(getPositionsType(source)));
}

} // namespace weft
