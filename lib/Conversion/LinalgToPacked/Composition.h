// Fuses two contractions into one, where one of them only copies elements.
//
// The loops of both are joined, with an equation for each index of the tensor
// between them. Each equation then eliminates a loop. For padding and a
// convolution:
//
//   t[i + 1] += x[i]   and   y[p] += w[k] t[p + k]
//   i + 1 = p + k,   so      y[p] += w[k] x[p + k - 1]
//
// The bounds of i live on, since a read outside x is skipped. A transposed
// convolution first spreads x out. There i has the factor 2, so p is
// eliminated:
//
//   t[2 i] += x[i]     and   y[p] += w[k] t[p + k]
//   2 i = p + k,     so      y[2 i - k] += w[k] x[i]

#ifndef WEFT_LIB_CONVERSION_LINALGTOPACKED_COMPOSITION_H
#define WEFT_LIB_CONVERSION_LINALGTOPACKED_COMPOSITION_H

#include "weft/Dialect/Packed/IR/Contraction.h"

namespace weft::packed {

/// A contraction, with the shapes of the tensors that it reads and writes.
struct ShapedContraction : Contraction {
  static ShapedContraction getIdentity(MLIRContext *context,
                                       ArrayRef<int64_t> shape);

  /// The multiply-adds, with those that fall outside a tensor.
  double countPoints() const { return llvm::product_of(bounds, 1.0); }
  /// Whether it multiplies each element by a weight, and leaves it in place.
  bool isScaling() const;

  /// The layer that computes `next` of this one's result. It has no points if
  /// `next` reads only zeros. None if no one layer does that, or if it would
  /// take more work to compile than the two.
  std::optional<ShapedContraction>
  fuseWith(const ShapedContraction &next) const;

  /// The layer's result on a public tensor. None if that takes more work than
  /// its weights and its tensors have elements.
  std::optional<CompactTensor> apply(const CompactTensor &x) const;

  SmallVector<int64_t> inputShape;
  SmallVector<int64_t> outputShape;
};

} // namespace weft::packed

#endif // WEFT_LIB_CONVERSION_LINALGTOPACKED_COMPOSITION_H
