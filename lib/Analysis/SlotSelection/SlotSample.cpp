// Finds the slots that a sample of the outputs depends on, from the results
// backwards.

#include "SlotReads.h"
#include "llvm/ADT/BitVector.h"

#include <cmath>
#include <map>

namespace weft::ckks {

/// How many elements of each class of an output ciphertext are sampled.
constexpr unsigned kSampledPerClass = 16;
/// A trace with fewer slots in all is simulated in some tens of milliseconds.
constexpr size_t kLeastSlotsToSample = size_t{1} << 22;
/// A subset must have at most one slot in so many. Otherwise gathering its
/// slots costs more than it saves.
constexpr size_t kLeastSparsity = 4;

namespace {
class DemandFinder {
public:
  DemandFinder(const Trace &trace, std::deque<SlotSubset> &storage)
      : trace(trace), storage(storage), none(&storage.emplace_back()),
        demands(trace.steps.size()) {}

  /// Asks for these slots of a step, each moved by a shift.
  void demand(Trace::Id id, ShiftedSubset slots) {
    demands[id].push_back(slots);
  }

  /// The subset of the slots that are marked. Equal ones are stored once.
  const SlotSubset *select(const llvm::BitVector &isNeeded) {
    if (isNeeded.none())
      return none;
    if (isNeeded.size() < kLeastSlotsToSelect || entries > kMostTableEntries ||
        isNeeded.count() * kLeastSparsity > isNeeded.size())
      return nullptr;
    const SlotSubset *&known = byMarks[isNeeded];
    if (known)
      return known;
    SlotSubset &subset = storage.emplace_back();
    subset.positions.resize(isNeeded.size());
    entries += isNeeded.size();
    for (unsigned slot : isNeeded.set_bits()) {
      subset.positions[slot] = subset.members.size();
      subset.members.push_back(slot);
    }
    return known = &subset;
  }

  /// The slots of a step that are asked for, once all of its users have asked.
  /// Asks its operands for what those slots read.
  const SlotSubset *resolve(Trace::Id id) {
    const Trace::Step &step = trace.steps[id];
    const SlotSubset *subset =
        unite({step.getType().getSlots(), std::move(demands[id])});
    if (subset == none || !step.getOp())
      return subset;
    std::optional<SlotReads> reads = findSlotReads(step);
    if (!reads) {
      for (Trace::Id operand : step.operands)
        demand(operand, {});
      return nullptr;
    }
    for (auto [operand, shift] : reads->operands)
      demand(operand, {subset, shift});
    return subset;
  }

private:
  const SlotSubset *unite(SubsetRecipe recipe) {
    llvm::sort(recipe.second);
    recipe.second.erase(llvm::unique(recipe.second), recipe.second.end());
    auto [entry, isNew] = unions.try_emplace(recipe);
    if (!isNew)
      return entry->second;
    llvm::BitVector isNeeded(recipe.first);
    for (auto [subset, shift] : recipe.second) {
      if (!subset)
        return nullptr;
      for (uint32_t slot : subset->members)
        isNeeded.set((slot + shift) & (recipe.first - 1));
    }
    return entry->second = select(isNeeded);
  }

  const Trace &trace;
  std::deque<SlotSubset> &storage;
  const SlotSubset *none;
  size_t entries = 0;
  std::vector<SubsetRecipe::second_type> demands;
  std::map<SubsetRecipe, const SlotSubset *> unions;
  DenseMap<llvm::BitVector, const SlotSubset *> byMarks;
};
} // namespace

/// The slots that are computed in all, given each step's subset.
static size_t countSelectedSlots(const Trace &trace,
                                 ArrayRef<const SlotSubset *> subsets) {
  size_t count = 0;
  for (auto [step, subset] : llvm::zip_equal(trace.steps, subsets))
    count += subset ? subset->members.size() : step.getType().getSlots();
  return count;
}

SlotSelection SlotSelection::sample(const Trace &trace) {
  SlotSelection sample(trace);
  size_t allSlots = countSelectedSlots(trace, sample.subsets);
  if (allSlots < kLeastSlotsToSample)
    return all(trace);

  SlotSelection classes = classify(trace, /*seesConstants=*/false);
  DemandFinder finder(trace, sample.storage);
  for (const Port &port : trace.ports.outputs) {
    const Elements &elements = sample.outputs.emplace_back(
        classes.pickElements(trace, port, kSampledPerClass));
    std::vector<llvm::BitVector> parts(port.parts, llvm::BitVector(port.slots));
    for (uint32_t element : elements) {
      uint32_t slot = port.packing->slots[element];
      parts[slot / port.slots].set(slot % port.slots);
    }
    for (auto [part, isNeeded] : llvm::enumerate(parts))
      finder.demand(trace.results[port.first + part],
                    {finder.select(isNeeded), 0});
    // The largest of n normal errors grows as sqrt(log n).
    double share = double(elements.size()) / port.size();
    sample.tailFactor =
        std::max(sample.tailFactor,
                 std::sqrt(1 - std::log(share) / std::log(kSampledPerClass)));
  }
  // The promises tell what a range guard would, but only a guard shows a tie.
  for (const Guard &guard : trace.ports.guards)
    if (guard.kind == Guard::Kind::Tie)
      finder.demand(trace.results[guard.result], {});
  for (Trace::Id id = trace.steps.size(); id-- > 0;)
    sample.subsets[id] = finder.resolve(id);

  if (2 * countSelectedSlots(trace, sample.subsets) > allSlots)
    return all(trace);
  sample.listInputs(trace);
  return sample;
}

} // namespace weft::ckks
