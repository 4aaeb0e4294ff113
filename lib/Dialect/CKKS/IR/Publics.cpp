#include "weft/Dialect/CKKS/IR/Publics.h"

#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/contract/PublicInputs.h"

namespace weft::ckks {

static rt::Formula decodeFormula(ArrayRef<int32_t> steps,
                                 ArrayRef<double> constants) {
  rt::Formula formula{{}, constants.vec()};
  for (; !steps.empty(); steps = steps.drop_front(4)) {
    rt::Formula::Node &step = formula.steps.emplace_back();
    step.function = static_cast<rt::Function>(steps.front());
    llvm::copy(steps.slice(1, 3), step.operands.begin());
  }
  return formula;
}

void setPublics(func::FuncOp function, ArrayRef<PublicArgument> arguments,
                const rt::Formula &formula) {
  if (arguments.empty())
    return;
  Builder builder(function);
  auto attrs = llvm::map_to_vector(arguments, [&](const PublicArgument &each) {
    return builder.getAttr<ArgumentAttr>(
        each.position, builder.getDenseI64ArrayAttr(each.shape),
        each.range.toAttr(builder), each.elementAttrs);
  });
  std::vector<int32_t> steps;
  for (const rt::Formula::Node &step : formula.steps) {
    steps.push_back(static_cast<int32_t>(step.function));
    llvm::append_range(steps, step.operands);
  }
  function->setAttr(PublicsAttr::kAttrName,
                    builder.getAttr<PublicsAttr>(
                        attrs, builder.getDenseI32ArrayAttr(steps),
                        builder.getDenseF64ArrayAttr(formula.constants)));
}

rt::Formula getPublicFormula(func::FuncOp function) {
  PublicsAttr publics = PublicsAttr::lookup(function);
  return publics ? decodeFormula(publics.getSteps(), publics.getConstants())
                 : rt::Formula();
}

Value createPublicSlots(OpBuilder &builder, Location loc,
                        ArrayRef<uint32_t> steps,
                        std::optional<ArrayRef<int64_t>> shape) {
  int64_t length = std::ssize(steps);
  auto type =
      RankedTensorType::get(shape.value_or(length), builder.getF64Type());
  return PublicOp::create(
      builder, loc, type,
      builder.getDenseI32ArrayAttr(
          {reinterpret_cast<const int32_t *>(steps.data()), steps.size()}),
      /*tiles=*/nullptr);
}

Value createTiles(OpBuilder &builder, Location loc, const rt::Tiles &tiles,
                  bool holdsPublicSteps) {
  auto type = RankedTensorType::get({tiles.slots}, builder.getF64Type());
  auto attr = builder.getAttr<TilesAttr>(tiles);
  if (holdsPublicSteps)
    return PublicOp::create(builder, loc, type, /*steps=*/nullptr, attr);
  return TilesOp::create(builder, loc, type, attr);
}

TilesAttr getTiles(Value plain) {
  if (auto op = plain.getDefiningOp<PublicOp>())
    return op.getTilesAttr();
  auto op = plain.getDefiningOp<TilesOp>();
  return op ? op.getValue() : TilesAttr();
}

std::vector<uint32_t> getUsedPublicSteps(Value plain) {
  auto op = plain.getDefiningOp<PublicOp>();
  if (!op)
    return {};
  if (std::optional<ArrayRef<int32_t>> steps = op.getSteps())
    return {steps->begin(), steps->end()};
  std::vector<uint32_t> steps = {0};
  llvm::append_range(steps, op.getTilesAttr().getValues().asArrayRef());
  return steps;
}

std::vector<uint32_t> getPublicSteps(Value plain) {
  auto op = plain.getDefiningOp<PublicOp>();
  if (!op || op.getSteps())
    return getUsedPublicSteps(plain);
  std::vector<uint32_t> steps(op.getTilesAttr().getSlots());
  op.getTilesAttr().getValue().forEachSlot(
      [&](uint32_t slot, double step) { steps[slot] = step; });
  return steps;
}

bool isEncodable(Value plain) {
  return isa_and_present<PublicOp, TilesOp>(plain.getDefiningOp()) ||
         getConstantSlots(plain);
}

LogicalResult ArgumentAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   unsigned, DenseI64ArrayAttr shape,
                                   ArrayAttr range, DictionaryAttr) {
  double size = 1;
  for (int64_t extent : shape.asArrayRef())
    size *= extent > 0 ? static_cast<double>(extent) : INFINITY;
  if (size > 0x1p26)
    return emitError() << "a public argument needs from 1 to 2^26 elements";
  if (!Range::fromAttr(range))
    return emitError() << "the range must be two finite numbers, [low, high]";
  return success();
}

LogicalResult PublicsAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                  ArrayRef<ArgumentAttr> arguments,
                                  DenseI32ArrayAttr steps,
                                  DenseF64ArrayAttr constants) {
  uint64_t inputs = 0;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    if (index != 0 &&
        argument.getPosition() <= arguments[index - 1].getPosition())
      return emitError() << "the arguments' positions must ascend";
    inputs += llvm::product_of(argument.getShape().asArrayRef());
  }
  if (steps.empty() || steps.size() % 4 != 0)
    return emitError() << "each step of the formula takes four numbers";
  rt::Formula formula = decodeFormula(steps, constants);
  if (!rt::isWellFormed(formula, inputs))
    return emitError() << "each step must be an input, a constant, or a known "
                          "function of earlier steps";
  auto [function, operands] = formula.steps.front();
  if (function != rt::Function::Constant || constants[operands[0]] != 0)
    return emitError() << "step 0 must be the constant 0";
  return success();
}

PublicsAttr PublicsAttr::lookup(Operation *op) {
  if (!isa<func::FuncOp>(op))
    op = op->getParentOfType<func::FuncOp>();
  return op ? op->getAttrOfType<PublicsAttr>(kAttrName) : PublicsAttr();
}

static bool overlap(rt::Tiles tiles) {
  tiles.dropRepeats();
  std::vector<uint8_t> isCovered(tiles.slots);
  bool found = false;
  tiles.forEachSlot([&](uint32_t slot, double) {
    found |= std::exchange(isCovered[slot], true) != 0;
  });
  return found;
}

LogicalResult PublicOp::verify() {
  TilesAttr tiles = getTilesAttr();
  if (!tiles == !getSteps())
    return emitOpError("needs either steps or tiles");
  int64_t size = tiles ? tiles.getSlots() : getSteps()->size();
  if (size == 0 || size != getType().getNumElements() ||
      (tiles && getType().getRank() != 1))
    return emitOpError("needs a step for each element");
  PublicsAttr publics = PublicsAttr::lookup(*this);
  auto isPublicStep = [&](double x) {
    return x >= 0 && x < publics.countSteps() && x == std::floor(x);
  };
  if (!publics ||
      !(tiles ? llvm::all_of(tiles.getValues().asArrayRef(), isPublicStep)
              : llvm::all_of(*getSteps(), isPublicStep)))
    return emitOpError("needs steps of its function's 'ckks.publics'");
  if (tiles && overlap(tiles.getValue()))
    return emitOpError("needs tiles that do not overlap");
  return success();
}

/// Folds to an array. An elements or a tiles attribute would be mistaken for
/// the values of the plaintext, which are not known yet.
OpFoldResult PublicOp::fold(FoldAdaptor) {
  if (getSteps())
    return getStepsAttr();
  return ArrayAttr::get(getContext(), getTilesAttr());
}

} // namespace weft::ckks
