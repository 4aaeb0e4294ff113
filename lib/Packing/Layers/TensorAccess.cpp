#include "TensorAccess.h"

#include <map>
#include <numeric>

namespace weft::packing {

using Axis = TensorAccess::Axis;

/// The axis of the highest digit of `dimension`. Null if its size is 1.
template <class Layout>
static auto *findTopAxis(Layout &layout, unsigned dimension) {
  auto *top = llvm::find_if(layout.axes, [&](const Axis &axis) {
    return axis.dimension == dimension &&
           axis.step * axis.extent >= layout.shape[dimension];
  });
  return top == layout.axes.end() ? nullptr : top;
}

/// Whether each axis either steps by whole ciphertexts, or never changes which
/// ciphertext a position is in.
static bool isAligned(const packed::MixedRadixLayout &layout, uint32_t slots) {
  int64_t span = 1;
  for (const Axis &axis : layout.axes)
    if (axis.stride % slots != 0)
      span += (axis.extent - 1) * axis.stride;
  return span <= slots;
}

TensorAccess::TensorAccess(packed::TensorType type, AffineMap map)
    : layout(type.getMixedRadix()), slots(type.getSlots()),
      indices(*getLinearIndices(map)) {}

bool TensorAccess::movesWith(unsigned loop) const {
  return llvm::any_of(indices, [&](const LinearIndex &index) {
    return index.factors[loop] != 0;
  });
}

std::optional<TensorAccess::Motion>
TensorAccess::findMotion(unsigned loop) const {
  auto moves = [&](const LinearIndex &index) {
    return index.factors[loop] != 0;
  };
  if (llvm::count_if(indices, moves) != 1)
    return std::nullopt;
  unsigned dimension = llvm::find_if(indices, moves) - indices.begin();
  int64_t factor = indices[dimension].factors[loop];
  const Axis *top = findTopAxis(layout, dimension);
  if (factor < 0 || !top || top->stride % slots == 0 ||
      !isAligned(layout, slots))
    return std::nullopt;
  int64_t jump = std::lcm(factor, top->step);
  return Motion{dimension, jump / factor, jump, jump / top->step * top->stride};
}

bool TensorAccess::staysWithin(unsigned dimension,
                               ArrayRef<int64_t> bounds) const {
  const LinearIndex &index = indices[dimension];
  int64_t low = index.constant, high = index.constant;
  for (auto [factor, bound] : llvm::zip_equal(index.factors, bounds))
    (factor < 0 ? low : high) += factor * (bound - 1);
  return low >= 0 && high < layout.shape[dimension];
}

bool TensorAccess::isPaddedToPowerOfTwo(unsigned dimension) const {
  packed::MixedRadixLayout padded = layout;
  Axis *top = findTopAxis(padded, dimension);
  top->extent = llvm::PowerOf2Ceil(top->extent);
  return padded.isNested() && isAligned(padded, slots);
}

std::vector<uint32_t> TensorAccess::countElements(uint32_t ciphertexts) const {
  // The ciphertexts that the dimensions so far lead to, with the slot too where
  // it could still spill over into the next ciphertext.
  bool dropsSlot = isAligned(layout, slots);
  std::map<uint32_t, uint32_t> counts = {{0, 1}};
  for (unsigned dimension = 0; dimension < indices.size(); ++dimension) {
    std::map<uint32_t, uint32_t> steps, next;
    for (uint32_t offset : layout.getOffsets(dimension))
      ++steps[dropsSlot ? offset - offset % slots : offset];
    for (auto [position, count] : counts)
      for (auto [step, times] : steps)
        next[position + step] += count * times;
    counts = std::move(next);
  }
  std::vector<uint32_t> elements(ciphertexts);
  for (auto [position, count] : counts)
    elements[position / slots] += count;
  return elements;
}

} // namespace weft::packing
