// Proposes layouts for the input and the output of a contraction, such that its
// pixels or rows are tiled; see BlockMatrix.h.
//
// Pixels go in the low slots, padded to powers of two. Channels take the bits
// of the slot number that are left, from the top, and then further ciphertexts.
// After a stride of 2 the pixels stay where they were, and channels fill the
// gaps (the multiplexed packing of Lee et al., 2022):
//
//   2 channels of 4 pixels                a0 a1 a2 a3 b0 b1 b2 b3
//   4 channels of 2 pixels, stride 2      a0 b0 a1 b1 c0 d0 c1 d1
//
// The rows of a batch may take the high bits instead. That doubles the
// diagonals of a matrix, but they repeat with each row, and so take little
// memory.
//
// An image that is larger than a ciphertext is cut by the low digits of its
// indices, such as even and odd rows. A neighbour is then at one offset from
// every pixel, which it would not be at the edge of a block.

#ifndef WEFT_PACKING_LAYERS_LAYOUTRULES_H
#define WEFT_PACKING_LAYERS_LAYOUTRULES_H

#include "weft/Dialect/Packed/IR/Contraction.h"

namespace weft::packing {

using LayoutCandidates = SmallVector<packed::TensorType>;

/// Layouts with at most `maxSlots` slots for an argument of the type `input`,
/// whose first linear layer is `reader`, which may be null.
LayoutCandidates proposeInputLayouts(packed::TensorType input,
                                     const packed::Contraction *reader,
                                     uint32_t maxSlots);

/// Layouts with at most `maxSlots` slots for the output of a contraction. Most
/// keep each pixel, row or channel in the slots where `input` has it, as far as
/// that is possible, and differ in their slots. The densest comes first.
LayoutCandidates proposeOutputLayouts(const packed::Contraction &contraction,
                                      packed::TensorType input,
                                      packed::TensorType output,
                                      uint32_t maxSlots);

} // namespace weft::packing

#endif // WEFT_PACKING_LAYERS_LAYOUTRULES_H
