// Masks that depend on an argument. Attention hides a score by adding minus
// infinity to it, or -1e9, which no ciphertext can hold beside small numbers.
// But exp(score + mask) is exp(score) times exp(mask), and that is 0 or 1.

#ifndef WEFT_LIB_PACKING_ELEMENTS_MASKS_H
#define WEFT_LIB_PACKING_ELEMENTS_MASKS_H

#include "ElementLattices.h"

namespace weft::packing {

/// An element as a sum of a mask and the rest.
struct MaskedElement {
  /// Applies a formula of one input to the mask.
  Scalar applyToMask(Graph &graph, const rt::Formula &formula) const;

  Scalar rest;
  /// The mask is `offset` plus `weight` times `bit`, a secret that is 0 or 1.
  /// If there is such a secret, `offset` is known.
  Scalar offset = {};
  double weight = 0;
  Scalar bit = {};
};

/// Takes one mask out of each element that has any. Empty if none has a mask.
std::vector<MaskedElement> splitMasks(Graph &graph, ArrayRef<Scalar> elements);

} // namespace weft::packing

#endif // WEFT_LIB_PACKING_ELEMENTS_MASKS_H
