// The elements of the inputs and outputs that go with a selection of slots.

#include "weft/Analysis/SlotSelection.h"

#include "llvm/ADT/BitVector.h"

namespace weft::ckks {

static SlotSelection::Elements listMarked(const llvm::BitVector &marks) {
  return {marks.set_bits_begin(), marks.set_bits_end()};
}

SlotSelection SlotSelection::all(const Trace &trace) {
  SlotSelection selection(trace);
  auto listAll = [](const Port &port) {
    auto indices = llvm::seq<uint32_t>(port.size());
    return Elements(indices.begin(), indices.end());
  };
  selection.inputs = llvm::map_to_vector<0>(trace.ports.inputs, listAll);
  selection.outputs = llvm::map_to_vector<0>(trace.ports.outputs, listAll);
  return selection;
}

void SlotSelection::listInputs(const Trace &trace) {
  for (const Port &port : trace.ports.inputs) {
    llvm::BitVector isHeld(port.size(), port.isPublic());
    // No input is left empty.
    isHeld.set(0);
    for (size_t part = 0; part < port.parts; ++part) {
      const SlotSubset *subset = subsets[port.first + part];
      for (size_t i = 0; i < (subset ? subset->members.size() : port.slots);
           ++i)
        if (uint32_t element =
                port.packing->elements[part * port.slots + getSlot(subset, i)];
            element != rt::Packing::kPadding)
          isHeld.set(element);
    }
    inputs.push_back(listMarked(isHeld));
  }
}

SlotSelection::Elements SlotSelection::pickElements(const Trace &trace,
                                                    const Port &output,
                                                    unsigned count) const {
  // An odd step visits every slot. This one, from the golden ratio, spreads the
  // first visits evenly. Ciphertexts with the same classes get the same picks,
  // and so depend on the same slots.
  uint32_t step = static_cast<uint32_t>(0.618 * output.slots) | 1;
  llvm::BitVector isPicked(output.size());
  for (size_t part = 0; part < output.parts; ++part) {
    const SlotSubset *classes = subsets[trace.results[output.first + part]];
    std::vector<unsigned> picks(classes ? classes->members.size() : 0);
    for (uint32_t i = 0; i < output.slots; ++i) {
      uint32_t own = i * step & (output.slots - 1);
      if (classes && picks[classes->find(own)] == count)
        continue;
      size_t slot = part * output.slots + own;
      uint32_t element = output.packing->elements[slot];
      if (element == rt::Packing::kPadding ||
          output.packing->slots[element] != slot)
        continue;
      isPicked.set(element);
      if (classes)
        ++picks[classes->find(own)];
    }
  }
  return listMarked(isPicked);
}

} // namespace weft::ckks
