// Chooses the slots that an analysis computes, so that its cost follows a
// layer's weights and not its pixels.
//
// Take y[p] = a x[p - 1] + b x[p + 1], where all of x has one range:
//
//   slot     0  1  2  3  4  5  6  7
//   class    A  B  B  B  B  B  C  .      A lacks its left term, C its right one
//
// The slots of a *class* compute the same formula from inputs with the same
// ranges. So interval analysis needs only one of them, and loses nothing. A
// simulation needs a few from each class of the results, and the slots that
// those depend on.

#ifndef WEFT_ANALYSIS_SLOTSELECTION_H
#define WEFT_ANALYSIS_SLOTSELECTION_H

#include "weft/Analysis/Trace.h"

#include <deque>

namespace weft::ckks {

/// Some slots of a ciphertext. A null pointer to one means all of its slots.
struct SlotSubset {
  /// The position in `members` of the slot that stands for `slot`.
  uint32_t find(size_t slot) const {
    return positions[slot & (positions.size() - 1)];
  }
  bool contains(size_t slot) const { return members[find(slot)] == slot; }

  /// In ascending order.
  std::vector<uint32_t> members;
  /// For each slot of the ciphertext, what `find` returns.
  std::vector<uint16_t> positions;
};

/// The slot at position `index` of `subset`, which may be null.
inline size_t getSlot(const SlotSubset *subset, size_t index) {
  return subset ? subset->members[index] : index;
}

/// The subset of slots to compute for each step of a trace.
class SlotSelection {
public:
  /// The row-major indices of some of a tensor's elements, in ascending order.
  using Elements = std::vector<uint32_t>;

  /// Every slot.
  static SlotSelection all(const Trace &trace);
  /// One slot of each class, which stands for the others. A ciphertext that is
  /// small, or has many classes, keeps all of its slots.
  static SlotSelection findClasses(const Trace &trace);
  /// A few slots of each class of the outputs, and all that they depend on. The
  /// range guards are left out. It is every slot if that takes little longer.
  static SlotSelection sample(const Trace &trace);

  /// A copy would point into the original's storage.
  SlotSelection(SlotSelection &&) noexcept = default;
  SlotSelection &operator=(SlotSelection &&) noexcept = default;

  const SlotSubset *operator[](Trace::Id id) const { return subsets[id]; }
  /// Whether no slot of the step is needed.
  bool skips(Trace::Id id) const {
    return subsets[id] && subsets[id]->members.empty();
  }
  /// Whether some slots of some step are left out.
  bool isPartial() const { return !storage.empty(); }

  /// For each input of the program, the elements that the selected slots hold.
  /// A public input has all of its own.
  SmallVector<Elements, 0> inputs;
  /// For each output, the elements that are computed.
  SmallVector<Elements, 0> outputs;
  /// By how much the largest of all outputs' random errors is likely to exceed
  /// the largest in a sample.
  double tailFactor = 1;

private:
  explicit SlotSelection(const Trace &trace) : subsets(trace.steps.size()) {}

  /// The classes, without the lists of elements. Unless `seesConstants`, the
  /// constants of operations are ignored. A merged bootstrap multiplies each
  /// slot by another root of unity, and later takes that back.
  static SlotSelection classify(const Trace &trace, bool seesConstants);

  /// Fills `inputs` from the subsets of the function's arguments.
  void listInputs(const Trace &trace);
  /// Up to `count` elements of `output` from each of these classes of slots.
  Elements pickElements(const Trace &trace, const Port &output,
                        unsigned count) const;

  std::vector<const SlotSubset *> subsets;
  std::deque<SlotSubset> storage;
};

} // namespace weft::ckks

#endif // WEFT_ANALYSIS_SLOTSELECTION_H
