// The client's number-theoretic transform.

#ifndef WEFT_RUNTIME_LIB_RING_NTT_H
#define WEFT_RUNTIME_LIB_RING_NTT_H

#include "weft/contract/Modulus.h"

#include <cstdint>
#include <span>
#include <vector>

namespace weft::detail {

/// Moves a limb between coefficients and the evaluation form that `minimalRoot`
/// defines. Residues are in [0, q) on both sides.
///
/// A limb may have m words, for any power of two m <= N. It then stands for a
/// polynomial in X^(N/m), without its zero coefficients or repeated values.
class Ntt {
public:
  /// The transform's tables, which are built once and kept. Throws unless q is
  /// a prime that `checkPrime` accepts.
  static const Ntt &get(uint64_t q, unsigned logN);

  const Modulus &modulus() const { return prime; }

  void forward(std::span<uint64_t> limb) const;
  void inverse(std::span<uint64_t> limb) const;

private:
  Ntt(uint64_t q, unsigned logN);

  Modulus prime;
  /// Entry i is psi^reverseBits(i, logN). A transform of m words uses the first
  /// m.
  std::vector<Multiplier> roots;
};

} // namespace weft::detail

#endif // WEFT_RUNTIME_LIB_RING_NTT_H
