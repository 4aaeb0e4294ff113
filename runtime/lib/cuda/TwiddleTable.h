// Computes the table that `Twiddles` in weft/detail/cuda/Twiddles.h describes.

#ifndef WEFT_RUNTIME_LIB_CUDA_TWIDDLETABLE_H
#define WEFT_RUNTIME_LIB_CUDA_TWIDDLETABLE_H

#include "weft/detail/cuda/Layout.h"
#include "weft/detail/cuda/Primes.h"

#include <vector>

namespace weft::detail::cuda {

/// The table of one prime. `psi` is its root for the forward NTT, and the
/// root's inverse for the inverse NTT.
template <class Prime>
std::vector<typename Prime::Factor> buildTwiddles(const Geometry &geometry,
                                                  uint64_t q, uint64_t psi) {
  unsigned bits = geometry.innerBits, groups = 1U << (geometry.logN - bits);
  // powers[k] is psi^reverseBits(k, log2 groups).
  std::vector<uint64_t> powers(groups, 1);
  for (unsigned bit = 1; bit < groups; bit *= 2) {
    uint64_t step = powMod(psi, groups / 2 / bit, q);
    for (unsigned k = 0; k < bit; ++k)
      powers[bit + k] = mulMod(powers[k], step, q);
  }

  Prime prime = Prime::of(q);
  std::vector<typename Prime::Factor> table(size_t{1 + bits} * groups);
  for (unsigned k = 0; k < groups; ++k) {
    // A node's twiddle is the square of its first child's.
    uint64_t even = mulMod(powers[k], powers[k], q);
    uint64_t w = mulMod(even, psi, q);
    for (unsigned level = bits; level-- > 0; w = mulMod(w, w, q))
      table[(1 + level) * groups + k] = prime.makeFactor(w);
    table[k] = prime.makeFactor(powMod(even, 1U << (bits - 1), q));
  }
  return table;
}

} // namespace weft::detail::cuda

#endif // WEFT_RUNTIME_LIB_CUDA_TWIDDLETABLE_H
