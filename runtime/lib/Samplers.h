// The distributions of secrets, errors and masks.

#ifndef WEFT_RUNTIME_LIB_SAMPLERS_H
#define WEFT_RUNTIME_LIB_SAMPLERS_H

#include "Random.h"

#include <cstdint>
#include <vector>

namespace weft::detail {

/// The coefficients of a secret or an error.
using SmallPolynomial = WipedVector<int8_t>;

/// Uniform on {-1, 0, 1} to within 2^-64, with no branch on the randomness.
SmallPolynomial sampleTernary(RandomStream stream, size_t count);

/// The discrete Gaussian of deviation `kErrorWidth`, with no branch or table
/// index that depends on the randomness.
SmallPolynomial sampleError(RandomStream stream, size_t count);

/// Exactly uniform below `q`. It rejects, so the result must be public.
std::vector<uint64_t> sampleUniform(RandomStream stream, uint64_t q,
                                    size_t count);

} // namespace weft::detail

#endif // WEFT_RUNTIME_LIB_SAMPLERS_H
