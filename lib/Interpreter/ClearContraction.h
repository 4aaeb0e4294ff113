// Contractions and convolutions of clear tensors, as matrix products.

#ifndef WEFT_LIB_INTERPRETER_CLEARCONTRACTION_H
#define WEFT_LIB_INTERPRETER_CLEARCONTRACTION_H

#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/Interpreter/StridedBox.h"

namespace weft {

/// A nest of loops around `sums[i] += lhs[j] * rhs[k]`, where i, j and k are
/// linear in the loops' counters. The strides sort the loops into four groups,
/// which make the nest a batch of matrix products:
///
///   group     moves in          in an NCHW convolution
///   depth     not the sums      input channel, kernel row and column
///   batches   all three         group
///   rows      sums, one factor  image, output row and column
///   columns   sums, the other   output channel
///
/// A convolution needs no case of its own: gathering a block of rows by depth
/// from its input is im2col.
class Contraction {
public:
  /// The three boxes have the same shape, which is that of the loops.
  Contraction(const StridedBox &lhs, const StridedBox &rhs,
              const StridedBox &sums);

  /// The multiply-adds of one matrix product in the batch.
  int64_t getProductSize() const;

  /// Adds the products of the real parts to `sums`, in double precision. The
  /// order of additions is not that of the loops, but is the same in every run.
  /// Takes a few megabytes, whatever the sizes. `T` is `double` or `Complex`.
  template <class T>
  void run(ArrayRef<T> lhs, ArrayRef<T> rhs, MutableArrayRef<T> sums) const;

private:
  /// How the loops of one group move in each tensor.
  struct Loops {
    StridedBox lhs;
    StridedBox rhs;
    StridedBox sums;

    int64_t size() const { return sums.size(); }
  };
  class Multiplier;

  /// Only the boxes of `batches` have a `first` that is not zero.
  Loops batches;
  Loops rows;
  Loops columns;
  Loops depth;
  /// Whether the factors have changed places, so that there are at least as
  /// many rows as columns.
  bool isSwapped = false;
};

} // namespace weft

#endif // WEFT_LIB_INTERPRETER_CLEARCONTRACTION_H
