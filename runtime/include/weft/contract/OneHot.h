// The tensor that is encrypted in place of an input of indices.
//
// A one-hot input gains a last dimension, with a position for each whole number
// of its range. For the range [1, 4]:
//
//   given [3, 1]      encrypted [[0, 0, 1, 0],
//                                [1, 0, 0, 0]]
//
// A program then picks a table's rows by a matrix product, with no comparison.

#ifndef WEFT_CONTRACT_ONEHOT_H
#define WEFT_CONTRACT_ONEHOT_H

#include "weft/contract/ClearValues.h"

namespace weft::detail {

/// The length of each one-hot vector for the range [low, high]. It is 0 unless
/// both ends are whole numbers of at most 2^30 in magnitude.
size_t getOneHotLength(double low, double high);

/// The shape of the tensor that the ciphertexts hold, and that a layout
/// indexes. Unless `spec` is one-hot, that is its own shape.
std::vector<int64_t> getEncodedShape(const TensorSpec &spec);

/// The element of that tensor at a row-major `position`, for an input that
/// `checkInput` accepts.
Complex getEncodedElement(const TensorSpec &spec,
                          std::span<const Complex> input, size_t position);

/// All elements of that tensor.
std::vector<Complex> getEncodedElements(const TensorSpec &spec,
                                        std::span<const Complex> input);

} // namespace weft::detail

#endif // WEFT_CONTRACT_ONEHOT_H
