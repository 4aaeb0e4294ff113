#include "weft/Conversion/RNSCommon/Plaintexts.h"

#include "mlir/IR/Matchers.h"
#include "weft/Dialect/CKKS/IR/Publics.h"

namespace weft {

template <class T> static ArrayRef<T> dropRepeats(ArrayRef<T> slots) {
  while (slots.size() > 1 && slots.take_front(slots.size() / 2) ==
                                 slots.take_back(slots.size() / 2))
    slots = slots.take_front(slots.size() / 2);
  return slots;
}

Value skipConstantPicks(Value value) {
  auto pick = value.getDefiningOp<ckks::PickOp>();
  APInt counter;
  if (!pick || !matchPattern(pick.getCounter(), m_ConstantInt(&counter)))
    return value;
  return skipConstantPicks(
      pick.getChoices()[counter.urem(pick.getChoices().size())]);
}

Value Plaintexts::encode(Value plain, Scale scale, Type type) {
  auto attr = builder.getAttr<rns::ScaleAttr>(scale);
  plain = skipConstantPicks(plain);
  if (auto pick = plain.getDefiningOp<ckks::PickOp>())
    return encodePick(pick, attr, type);
  Value period = getPeriod(plain);
  return period ? encodePeriod(period, attr, type) : Value();
}

Value Plaintexts::encodeMonomial(uint32_t slots, uint32_t power, Type type) {
  Value &period = monomials[{slots, power % (4 * slots)}];
  if (!period)
    period = createPeriod(rt::monomialSlots(slots, power));
  return encodePeriod(period, builder.getAttr<rns::ScaleAttr>(Scale()), type);
}

Value Plaintexts::encodePick(ckks::PickOp pick, rns::ScaleAttr scale,
                             Type type) {
  std::tuple<Value, Attribute, Type> key(pick, scale, type);
  if (Value known = encodings.lookup(key))
    return known;
  SmallVector<Value> choices;
  for (Value choice : pick.getChoices())
    if (!choices.emplace_back(encode(choice, scale.getValue(), type)))
      return {};
  // At the start of the loop's body, the pick precedes all of its uses, inner
  // loops included.
  Value counter = counters.lookup(pick.getCounter());
  auto atStart = OpBuilder::atBlockBegin(counter.getParentBlock());
  return encodings[key] = rns::PickOp::create(atStart, pick.getLoc(), type,
                                              counter, choices);
}

Value Plaintexts::encodePeriod(Value period, rns::ScaleAttr scale, Type type) {
  Value &encoding = encodings[{period, scale, type}];
  if (!encoding) {
    ImplicitLocOpBuilder outside = outsideLoops();
    encoding = rns::EncodeOp::create(outside, type, period, scale);
  }
  return encoding;
}

Value Plaintexts::getPeriod(Value plain) {
  Attribute constant;
  if (!matchPattern(plain, m_Constant(&constant)))
    return {};
  Value &period = periods[constant];
  if (period)
    return period;
  if (auto diagonal = dyn_cast<ckks::DiagonalAttr>(constant)) {
    auto type = RankedTensorType::get({diagonal.getValue().period()},
                                      ComplexType::get(builder.getF64Type()));
    ImplicitLocOpBuilder outside = outsideLoops();
    period = ckks::DiagonalOp::create(outside, type, diagonal);
  } else if (ckks::TilesAttr tiles = ckks::getTiles(plain)) {
    period = createPeriod(tiles.getValue(),
                          isa<ckks::PublicOp>(plain.getDefiningOp()));
  } else if (std::vector<uint32_t> steps = ckks::getPublicSteps(plain);
             !steps.empty()) {
    ImplicitLocOpBuilder outside = outsideLoops();
    period = ckks::createPublicSlots(outside, outside.getLoc(),
                                     dropRepeats(ArrayRef(steps)));
  } else if (std::optional<Slots> slots = getSlots(constant)) {
    period = createPeriod(*slots);
  }
  return period;
}

Value Plaintexts::createPeriod(rt::Tiles tiles, bool holdsPublicSteps) {
  tiles.dropRepeats();
  // The slots may repeat though the tiles do not, as when neighbours are equal.
  if (!holdsPublicSteps)
    if (Slots slots = *getSlots(builder.getAttr<ckks::TilesAttr>(tiles));
        dropRepeats(ArrayRef(slots)).size() < slots.size())
      return createPeriod(slots);
  ImplicitLocOpBuilder outside = outsideLoops();
  return ckks::createTiles(outside, outside.getLoc(), tiles, holdsPublicSteps);
}

Value Plaintexts::createPeriod(ArrayRef<Complex> slots) {
  ImplicitLocOpBuilder outside = outsideLoops();
  return createSlotsConstant(outside, outside.getLoc(), dropRepeats(slots));
}

ImplicitLocOpBuilder Plaintexts::outsideLoops() const {
  ImplicitLocOpBuilder outside = builder;
  while (Operation *loop = outside.getBlock()->getParentOp())
    outside.setInsertionPoint(loop);
  return outside;
}

} // namespace weft
