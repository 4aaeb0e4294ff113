// Sorts each ciphertext's slots into classes, from the arguments forwards.

#include "SlotReads.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Dialect/CKKS/IR/Publics.h"

#include <bit>
#include <map>
#include <numeric>

namespace weft::ckks {

/// With fewer slots than this in an average class, it is quicker to compute
/// every slot.
constexpr size_t kLeastClassSize = 16;

namespace {
/// Each method returns null if the slots have too many classes.
class ClassFinder {
public:
  ClassFinder(std::deque<SlotSubset> &storage, bool seesConstants)
      : storage(storage), seesConstants(seesConstants) {}

  /// The classes of the ciphertext `part` of an input.
  const SlotSubset *ofArgument(const Port &port, const rt::TensorSpec &spec,
                               unsigned part) {
    const uint32_t *elements =
        &port.packing->elements[size_t{part} * port.slots];
    return classify(port.slots, [&](uint32_t slot) {
      if (elements[slot] == rt::Packing::kPadding)
        return getKey(0, 0);
      auto [low, high] = spec.rangeOf(elements[slot]);
      return getKey(low, high);
    });
  }

  /// The classes of an operation's result, given those of the earlier steps.
  const SlotSubset *ofResult(const Trace::Step &step,
                             ArrayRef<const SlotSubset *> earlier) {
    uint32_t slots = step.getType().getSlots();
    if (slots < kLeastSlotsToSelect ||
        llvm::any_of(step.operands, [&](Trace::Id id) { return !earlier[id]; }))
      return nullptr;
    std::optional<SlotReads> reads = findSlotReads(step);
    if (!reads)
      return nullptr;
    SubsetRecipe recipe{slots, {}};
    for (auto [operand, shift] : reads->operands)
      recipe.second.push_back({earlier[operand], shift});
    if (seesConstants)
      for (const Slots &constant : reads->constants)
        recipe.second.push_back({ofValues(constant), 0});
    if (step.plain && !getRealSplat(step.plain))
      recipe.second.push_back({ofPlaintext(step.plain, slots), 0});
    if (auto map = dyn_cast<MapOp>(step.getOp()))
      recipe.second.push_back({ofUsedSlots(map), 0});
    if (auto promise = dyn_cast<PromiseOp>(step.getOp()))
      recipe.second.push_back({ofUsedSlots(promise), 0});

    auto [entry, isNew] = intersections.try_emplace(std::move(recipe));
    if (isNew)
      entry->second = intersect(entry->first);
    return entry->second;
  }

private:
  /// Two slots are in one class if they have the same key.
  using Key = std::pair<uint64_t, uint64_t>;

  static Key getKey(double a, double b) {
    return {std::bit_cast<uint64_t>(a), std::bit_cast<uint64_t>(b)};
  }

  /// Equal classes are stored once, so that pointers can be compared.
  template <class GetKey>
  const SlotSubset *classify(uint32_t slots, GetKey getKeyOf) {
    if (slots < kLeastSlotsToSelect || entries > kMostTableEntries)
      return nullptr;
    SlotSubset classes{{0}, std::vector<uint16_t>(slots)};
    Key last = getKeyOf(0);
    DenseMap<Key, uint16_t> numbers = {{last, 0}};
    for (uint32_t slot = 1, number = 0; slot < slots; ++slot) {
      if (Key key = getKeyOf(slot); std::exchange(last, key) != key)
        number = numbers.try_emplace(key, numbers.size()).first->second;
      if (number == classes.members.size()) {
        classes.members.push_back(slot);
        if (classes.members.size() * kLeastClassSize > slots)
          return nullptr;
      }
      classes.positions[slot] = number;
    }
    if (const SlotSubset *known = byPositions.lookup(classes.positions))
      return known;
    entries += slots;
    const SlotSubset &stored = storage.emplace_back(std::move(classes));
    return byPositions[stored.positions] = &stored;
  }

  /// Two slots share a class of the result if they do in each ingredient.
  const SlotSubset *intersect(const SubsetRecipe &recipe) {
    const SlotSubset *result =
        classify(recipe.first, [](uint32_t) { return Key(); });
    for (auto [classes, shift] : recipe.second)
      result = result && classes
                   ? classify(recipe.first,
                              [&](uint32_t slot) {
                                return Key(result->find(slot),
                                           classes->find(slot + shift));
                              })
                   : nullptr;
    return result;
  }

  template <class Op> const SlotSubset *ofUsedSlots(Op op) {
    uint32_t slots = op.getType().getSlots();
    auto [entry, isNew] = masks.try_emplace({op.getUsedAttr(), slots});
    if (isNew)
      entry->second = classify(slots, [used = op.getUsed()](uint32_t slot) {
        return Key(slot < used.size() && used[slot], 0);
      });
    return entry->second;
  }

  const SlotSubset *ofPlaintext(Value plain, uint32_t slots) {
    if (TilesAttr tiles = getTiles(plain))
      return ofTiles(tiles.getValue());
    std::optional<Slots> values = getConstantSlots(plain);
    return values && values->size() == slots ? ofValues(*values) : nullptr;
  }

  const SlotSubset *ofValues(ArrayRef<Complex> values) {
    return classify(values.size(), [&](uint32_t slot) {
      return getKey(values[slot].real(), values[slot].imag());
    });
  }

  /// Each tile is a class, whatever its value, so all diagonals of one shape
  /// share the work.
  const SlotSubset *ofTiles(rt::Tiles tiles) {
    auto [entry, isNew] = shapes.try_emplace(
        {tiles.slots, tiles.strides, tiles.starts, tiles.counts});
    if (!isNew)
      return entry->second;
    std::iota(tiles.values.begin(), tiles.values.end(), 1);
    std::vector<uint32_t> numbers(tiles.slots);
    bool overlaps = false;
    tiles.forEachSlot([&](uint32_t slot, double number) {
      overlaps |= std::exchange(numbers[slot], number) != 0;
    });
    if (!overlaps)
      entry->second = classify(
          tiles.slots, [&](uint32_t slot) { return Key(numbers[slot], 0); });
    return entry->second;
  }

  using Numbers = std::vector<uint32_t>;

  std::deque<SlotSubset> &storage;
  bool seesConstants;
  size_t entries = 0;
  DenseMap<ArrayRef<uint16_t>, const SlotSubset *> byPositions;
  std::map<SubsetRecipe, const SlotSubset *> intersections;
  DenseMap<std::pair<Attribute, uint32_t>, const SlotSubset *> masks;
  std::map<std::tuple<uint32_t, Numbers, Numbers, Numbers>, const SlotSubset *>
      shapes;
};
} // namespace

SlotSelection SlotSelection::classify(const Trace &trace, bool seesConstants) {
  SlotSelection classes(trace);
  ClassFinder finder(classes.storage, seesConstants);
  for (const Port &port : trace.ports.inputs) {
    rt::TensorSpec spec = port.getSpec();
    for (unsigned part = 0; part < port.parts; ++part)
      classes.subsets[port.first + part] = finder.ofArgument(port, spec, part);
  }
  for (auto [id, step] : llvm::enumerate(trace.steps))
    if (step.getOp())
      classes.subsets[id] = finder.ofResult(step, classes.subsets);
  return classes;
}

SlotSelection SlotSelection::findClasses(const Trace &trace) {
  SlotSelection classes = classify(trace, /*seesConstants=*/true);
  classes.listInputs(trace);
  for (const Port &port : trace.ports.outputs)
    classes.outputs.push_back(classes.pickElements(trace, port, /*count=*/1));
  return classes;
}

} // namespace weft::ckks
