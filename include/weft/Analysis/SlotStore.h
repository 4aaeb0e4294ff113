// Holds the slots of the ciphertexts while a ckks program runs in the clear.

#ifndef WEFT_ANALYSIS_SLOTSTORE_H
#define WEFT_ANALYSIS_SLOTSTORE_H

#include "weft/Analysis/SlotSelection.h"

namespace weft::ckks {

/// A step's vector has a value for each slot that the `SlotSelection` gives it.
/// An operand with other slots is first gathered into a vector like that, so
/// the arithmetic is the same whatever is selected.
template <class T> class SlotStore {
public:
  using Vector = std::vector<T>;
  /// Gives the element of an input that is at `position` in the selection's
  /// list for that input.
  using InputRule = function_ref<T(size_t input, size_t position)>;

  SlotStore(const Trace &trace, const SlotSelection &selection)
      : trace(trace), selection(selection), values(trace.steps.size()) {}

  /// The selected slots of a step, from when it is computed to its last use.
  Vector &operator[](Trace::Id id) { return values[id]; }

  /// Makes `id` the current step.
  void beginStep(Trace::Id id) {
    subset = selection[id];
    slots = trace.steps[id].getType().getSlots();
    for (Vector &copy : llvm::make_second_range(gathered))
      recycle(copy);
    gathered.clear();
  }
  const SlotSubset *getSubset() const { return subset; }
  /// Whether step `id` has the slots of the current step, and the same
  /// selection of them.
  bool isAligned(Trace::Id id) const {
    return selection[id] == subset &&
           trace.steps[id].getType().getSlots() == slots;
  }

  /// How many slots of the current step are selected.
  size_t countSelected() const {
    return subset ? subset->members.size() : slots;
  }

  /// For each selected slot i of the current step, slot i + `shift` of `id`.
  Vector gather(Trace::Id id, uint32_t shift) {
    Vector vector = takeSpare(subset ? countSelected()
                                     : trace.steps[id].getType().getSlots());
    for (auto [i, value] : llvm::enumerate(vector))
      value = getValue(id, getSlot(subset, i) + shift);
    return vector;
  }

  void packInputs(InputRule getInput) {
    for (auto [input, port, held] :
         llvm::enumerate(trace.ports.inputs, selection.inputs)) {
      auto get = [&](uint32_t element) {
        if (element == rt::Packing::kPadding)
          return T();
        return getInput(input,
                        held.size() == port.packing->slots.size()
                            ? element
                            : llvm::lower_bound(held, element) - held.begin());
      };
      for (size_t part = 0; part < port.parts; ++part) {
        beginStep(port.first + part);
        Vector &vector = values[port.first + part];
        vector.reserve(countSelected());
        for (size_t i = 0; i < countSelected(); ++i)
          vector.push_back(get(
              port.packing->elements[part * port.slots + getSlot(subset, i)]));
      }
    }
  }

  /// The values of an operand of the current step, in the slots that are
  /// selected for that step.
  ArrayRef<T> getOperand(Trace::Id id) {
    if (selection[id] == subset)
      return values[id];
    Vector &copy = gathered[id];
    if (copy.empty())
      copy = gather(id, /*shift=*/0);
    return copy;
  }

  /// After the run, the selected slots of one of the function's results.
  ArrayRef<T> getResult(unsigned index) const {
    return values[trace.results[index]];
  }

  /// After the run, the selected elements of an output.
  Vector getOutput(unsigned index) const {
    const Port &port = trace.ports.outputs[index];
    Vector elements;
    elements.reserve(selection.outputs[index].size());
    for (uint32_t element : selection.outputs[index]) {
      uint32_t slot = port.packing->slots[element];
      elements.push_back(
          getValue(trace.results[port.first + slot / port.slots], slot));
    }
    return elements;
  }

  /// A vector of this size, with any contents.
  Vector takeSpare(size_t size) {
    Vector vector =
        size == 1 || spare.empty() ? Vector() : spare.pop_back_val();
    vector.resize(size, T(0.0));
    return vector;
  }

  /// Large vectors are reused, since fresh pages cost more than filling them.
  void recycle(Vector &vector) {
    if (vector.size() > 1)
      spare.push_back(std::move(vector));
    vector = Vector();
  }

private:
  const T &getValue(Trace::Id id, size_t slot) const {
    const Vector &vector = values[id];
    return vector[selection[id] ? selection[id]->find(slot)
                                : slot & (vector.size() - 1)];
  }

  const Trace &trace;
  const SlotSelection &selection;
  std::vector<Vector> values;
  SmallVector<Vector> spare;

  // The current step.
  size_t slots = 0;
  const SlotSubset *subset = nullptr;
  /// The operands that `getOperand` has had to copy.
  DenseMap<Trace::Id, Vector> gathered;
};

} // namespace weft::ckks

#endif // WEFT_ANALYSIS_SLOTSTORE_H
