// One side of a contraction: how its loops move through the slots of a tensor.

#ifndef WEFT_LIB_PACKING_LAYERS_TENSORACCESS_H
#define WEFT_LIB_PACKING_LAYERS_TENSORACCESS_H

#include "weft/Dialect/Packed/IR/Contraction.h"

namespace weft::packing {

struct TensorAccess {
  using Axis = packed::MixedRadixLayout::Axis;

  TensorAccess(packed::TensorType type, AffineMap map);

  /// How a loop moves through the tensor. `period` of its steps add `jump` to
  /// the index of `dimension`, and `stride` to the slot.
  struct Motion {
    unsigned dimension;
    int64_t period, jump, stride;
  };

  /// Whether any index depends on `loop`.
  bool movesWith(unsigned loop) const;
  /// None unless `loop` raises one index alone, and the top digit of that index
  /// lies within a ciphertext.
  std::optional<Motion> findMotion(unsigned loop) const;

  /// Whether the index of `dimension` is within the tensor at every point below
  /// `bounds`.
  bool staysWithin(unsigned dimension, ArrayRef<int64_t> bounds) const;
  /// Whether the slots after the top digit of `dimension` are padding, up to
  /// the next power of two.
  bool isPaddedToPowerOfTwo(unsigned dimension) const;

  /// How many elements each ciphertext holds.
  std::vector<uint32_t> countElements(uint32_t ciphertexts) const;

  packed::MixedRadixLayout layout;
  uint32_t slots;
  SmallVector<LinearIndex> indices;
};

} // namespace weft::packing

#endif // WEFT_LIB_PACKING_LAYERS_TENSORACCESS_H
