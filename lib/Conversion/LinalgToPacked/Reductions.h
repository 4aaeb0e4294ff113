// Maxima, minima and running sums, made of contractions and functions of one
// tensor.

#ifndef WEFT_LIB_CONVERSION_LINALGTOPACKED_REDUCTIONS_H
#define WEFT_LIB_CONVERSION_LINALGTOPACKED_REDUCTIONS_H

#include "LayerBuilder.h"

namespace weft::packed {

/// The element-wise `Max` or `Min` of two tensors, of which one may be public.
LazyTensor getExtreme(LayerBuilder &layers, rt::Function extreme, LazyTensor a,
                      LazyTensor b);

/// The windows of a pooling. At each point below `bounds`, it reads its input
/// at `indices`. The loops `taps` run over one window, and the others pick the
/// window. An index outside the input is padding, which never wins.
struct Windows {
  /// Whether each tap moves one index, which has no other tap, and each window
  /// has an element of an input of this shape.
  bool isRegular(ArrayRef<int64_t> shape) const;

  SmallVector<int64_t> bounds;
  SmallVector<LinearIndex> indices;
  SmallVector<unsigned> taps;
};

/// The `Max` or `Min` of each of the regular `windows` of `x`, at the indices
/// `writes` in a tensor of this shape.
///
/// It is a tournament along one dimension after another. Each round halves the
/// taps, and windows that overlap share its matches. A 2x2 pooling so compares
/// half of the elements, and then a quarter.
LazyTensor poolExtremes(LayerBuilder &layers, rt::Function extreme,
                        LazyTensor x, Windows windows, AffineMap writes,
                        ArrayRef<int64_t> shape);

/// The running sums of `x` along a dimension, each with its own element.
LazyTensor getRunningSums(LayerBuilder &layers, LazyTensor x,
                          unsigned dimension);

} // namespace weft::packed

#endif // WEFT_LIB_CONVERSION_LINALGTOPACKED_REDUCTIONS_H
