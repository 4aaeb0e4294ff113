// What the engine hands to a kernel, and what it keeps of one.

#ifndef WEFT_DETAIL_CPU_ROW_H
#define WEFT_DETAIL_CPU_ROW_H

#include "weft/detail/Engine.h"
#include "weft/detail/cpu/Simd.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// A kernel's value is a strip of consecutive vectors. That hides the latency
/// of a product, and spreads the cost of reading a slot.
template <class Field> struct Strip {
  static constexpr unsigned kLanes = Field::Vectors::kLanes;
  static constexpr unsigned kVectors =
      kLanes == 16 || Field::Vectors::kIsEmulated ? 2 : 4;
  static constexpr unsigned kWords = kVectors * kLanes;
  static constexpr unsigned kLogWords = std::countr_zero(kWords);
  static_assert(kWords <= Image::kAlignment);
};

/// One limb of one task.
template <class Field> struct Row {
  const Field *field;
  typename Field::Word *memory;
  /// The image's slots, and among them those of this row's operands.
  const Slot *slots;
  const Slot *operands;
  /// The bit reversal of each strip's index in a limb.
  const uint16_t *reversedStrips;
  unsigned logN;
};

/// A kernel's halves, as loops over whole strips. All else is shared between
/// kernels, so a program's compile time hardly depends on their shapes.
template <class Field> struct KernelCode {
  /// `before` fills `words` with values of bound 2. `after` takes from them
  /// what `Field::settle` does, or is a point-wise kernel's `run` and ignores
  /// them.
  using Half = void (*)(const Row<Field> &, size_t position, size_t count,
                        typename Field::Word *words);
  Shape shape = Shape::Pointwise;
  bool isExact = false;
  Half before = nullptr;
  Half after = nullptr;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_ROW_H
