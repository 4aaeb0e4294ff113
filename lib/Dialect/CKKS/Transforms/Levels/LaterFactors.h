// Finds the constants that plaintexts' scales should make up for in advance.
//
// A constant factor is folded into a ciphertext's scale, which changes the
// scale's mantissa. A polynomial after a convolution begins with one:
//
//     y = w0 * x0 + w1 * x1 + ...      plaintexts w
//     u = y * (1 / 11.3)               onto [-1, 1]
//     T_2 = 2 u * u - 1
//
// All powers of u would then miss their levels' usual mantissas, and their sums
// would need multipliers as wide as a plaintext, in every level of the chain.
// But the plaintexts may have any scale. With theirs divided by 11.3, u gets
// the usual mantissa.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_LATERFACTORS_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_LATERFACTORS_H

#include "weft/Analysis/Trace.h"

namespace weft::ckks {

/// For each product with a plaintext, the magnitude of the constant that its
/// sum is multiplied by before it is squared. It is 1 for
/// other steps, and if the sum has a use that prefers the usual mantissa.
std::vector<double> findLaterFactors(const Trace &trace);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_LATERFACTORS_H
