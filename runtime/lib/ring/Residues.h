// Conversion between reals of any magnitude and their residues.

#ifndef WEFT_RUNTIME_LIB_RING_RESIDUES_H
#define WEFT_RUNTIME_LIB_RING_RESIDUES_H

#include "support/DoubleDouble.h"
#include "support/Wiped.h"
#include "weft/contract/Modulus.h"

#include <span>
#include <vector>

namespace weft::detail {

/// The reals `mantissas[i] 2^exponent`, which may lie beyond a double's range.
struct ScaledReals {
  WipedVector<DoubleDouble> mantissas;
  int exponent = 0;
};

/// Reals rounded to the nearest integers, ready to be reduced by many primes.
class RoundedIntegers {
public:
  /// Bits that lie 124 places or more below the largest magnitude are rounded
  /// off too. That loses less than the double-double arithmetic that made the
  /// reals.
  explicit RoundedIntegers(const ScaledReals &reals);

  std::vector<uint64_t> residues(const Modulus &q) const;

  /// Integer i is `leading[i] * 2^shift`.
  WipedVector<Int128> leading;
  int shift = 0;
};

/// The integers d_0 + r_0 (d_1 + r_1 (...)), where r_i is `radices[i]`, and
/// `limbs[i]` has the centred digit d_i of each.
ScaledReals composeDigits(std::span<const uint64_t> radices,
                          std::vector<WipedVector<int64_t>> limbs);

/// The integers in (-Q/2, Q/2) that have these residues, for Q the product of
/// the moduli. They are found exactly, and only then rounded.
ScaledReals composeResidues(std::span<const Modulus> moduli,
                            std::vector<SecretLimb> limbs);

} // namespace weft::detail

#endif // WEFT_RUNTIME_LIB_RING_RESIDUES_H
