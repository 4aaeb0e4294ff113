// Finds which slots of its operands a slot of an operation's result depends on.

#ifndef WEFT_LIB_ANALYSIS_SLOTSELECTION_SLOTREADS_H
#define WEFT_LIB_ANALYSIS_SLOTSELECTION_SLOTREADS_H

#include "weft/Analysis/SlotSelection.h"
#include "weft/Dialect/CKKS/IR/Slots.h"

namespace weft::ckks {

/// What slot i of an operation's result depends on, beside slot i of its
/// plaintext.
struct SlotReads {
  /// Pairs of a step and a shift: it reads slot i + shift of that step.
  SmallVector<std::pair<Trace::Id, uint32_t>, 2> operands;
  /// It reads slot i of each of these.
  std::vector<Slots> constants;
};

/// None for an operation that does not treat every slot alike, such as a sum of
/// segments.
std::optional<SlotReads> findSlotReads(const Trace::Step &step);

/// A subset, and a shift to apply to it.
using ShiftedSubset = std::pair<const SlotSubset *, uint32_t>;
/// What a subset is made from: its ciphertext's slots, and other subsets. Most
/// steps of a layer have the same recipe, so it is a good key for a cache.
using SubsetRecipe = std::pair<uint32_t, SmallVector<ShiftedSubset, 3>>;

/// A ciphertext with fewer slots is always computed whole.
constexpr uint32_t kLeastSlotsToSelect = 1024;
/// The most entries in the tables of one selection's subsets. Any further step
/// is computed whole.
constexpr size_t kMostTableEntries = size_t{1} << 26;

} // namespace weft::ckks

#endif // WEFT_LIB_ANALYSIS_SLOTSELECTION_SLOTREADS_H
