#include "Polynomial.h"

#include "weft/detail/support/Parallel.h"

#include <numeric>

namespace weft::detail {

int countBits(const Ring &ring, const Basis &basis) {
  int bits = 0;
  DoubleDouble product{1};
  for (uint32_t prime : basis)
    product = extractExponent(
        product * fromInteger(static_cast<int64_t>(ring.primes[prime])), bits);
  return bits;
}

Basis firstPrimes(size_t count) {
  Basis basis(count);
  std::iota(basis.begin(), basis.end(), 0);
  return basis;
}

Limbs evaluateSubring(const Ring &ring, const Basis &basis,
                      const RoundedIntegers &coefficients) {
  Limbs limbs(basis.size());
  parallelFor(basis.size(), coefficients.leading.size(), [&](size_t i) {
    const Ntt &ntt = nttOf(ring, basis[i]);
    limbs[i] = coefficients.residues(ntt.modulus());
    ntt.forward(limbs[i]);
  });
  return limbs;
}

SecretLimb subringCoefficients(const Ntt &ntt, std::span<const uint64_t> limb,
                               size_t count) {
  const Modulus &q = ntt.modulus();
  size_t repeats = limb.size() / count;
  Multiplier mean = q.prepare(invMod(repeats, q.value()));
  SecretLimb result(count);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t *first = limb.data() + i * repeats;
    result[i] = q.mul(
        q.reduce(std::accumulate(first, first + repeats, Uint128{0})), mean);
  }
  ntt.inverse(result);
  return result;
}

ScaledReals composeSubring(const Ring &ring, const Basis &basis,
                           std::span<const SecretLimb> limbs, size_t count) {
  std::vector<SecretLimb> residues(basis.size());
  parallelFor(basis.size(), count, [&](size_t i) {
    residues[i] = subringCoefficients(nttOf(ring, basis[i]), limbs[i], count);
  });
  std::vector<Modulus> moduli;
  for (uint32_t prime : basis)
    moduli.emplace_back(ring.primes[prime]);
  return composeResidues(moduli, std::move(residues));
}

} // namespace weft::detail
