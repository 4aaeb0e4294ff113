// Takes out of a contraction the loops that a rotate-and-sum does in log steps.
//
// A loop that only adds up inputs, as over the pixels of a pooling, is done
// before the diagonals. They then pick the complete sums from among partial
// ones. A loop that only repeats outputs, as in a broadcast, is done after
// them:
//
//   before    a b c d   ->   a+b+c+d  ?  ?  ?        2 rotations
//   after     s 0 0 0   ->   s s s s                 2 rotations

#ifndef WEFT_LIB_PACKING_LAYERS_SLOTSUMS_H
#define WEFT_LIB_PACKING_LAYERS_SLOTSUMS_H

#include "weft/Dialect/Packed/IR/Contraction.h"

namespace weft::packing {

/// The sum of a ciphertext's rotations by 0, `stride`, 2 `stride` and so on,
/// `count` in all.
struct SlotSum {
  /// One for each doubling, and one for each further set bit of `count`.
  unsigned countRotations() const {
    return llvm::Log2_64(count) + llvm::popcount<uint64_t>(count) - 1;
  }

  int64_t count, stride;
};

/// The sums on each input ciphertext and on each output ciphertext.
struct SlotSums {
  static SlotSums find(const packed::Contraction &contraction,
                       packed::TensorType input, packed::TensorType output);

  SmallVector<SlotSum, 2> before, after;
  /// The bounds of the points that are left to the diagonals.
  SmallVector<int64_t> bounds;
};

} // namespace weft::packing

#endif // WEFT_LIB_PACKING_LAYERS_SLOTSUMS_H
