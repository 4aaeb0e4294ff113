// Reads of a secret tensor at public indices, as in upsampling, a flip, or
// padding by reflection.
//
// The indices are cut into runs that step evenly, and each run is a copy with
// linear maps. Doubling a tensor's size takes two runs, whatever that size is:
//
//   indices  0 0 1 1 2 2        y[2 i] = x[i]   and   y[2 i + 1] = x[i]

#ifndef WEFT_LIB_CONVERSION_LINALGTOPACKED_GATHERS_H
#define WEFT_LIB_CONVERSION_LINALGTOPACKED_GATHERS_H

#include "LayerBuilder.h"

#include <cmath>

namespace weft::packed {

/// The tensor of this shape whose element at each point d is that of `x` at
/// `indices[0][d]`, `indices[1][d]`, and so on. The indices must be within `x`.
/// None if that takes more than `maxCopies`.
std::optional<LazyTensor> gather(LayerBuilder &layers, LazyTensor &x,
                                 ArrayRef<CompactTensor> indices,
                                 ArrayRef<int64_t> shape,
                                 double maxCopies = INFINITY);

} // namespace weft::packed

#endif // WEFT_LIB_CONVERSION_LINALGTOPACKED_GATHERS_H
