#include "Rlwe.h"

#include "Parallel.h"

namespace weft::detail {

std::vector<uint64_t> RlweSample::mask(const Ring &ring, uint32_t prime) const {
  return sampleUniform({maskSeed, prime}, ring.primes[prime], degreeOf(ring));
}

RlweSample encryptZero(const Ring &ring, const Basis &basis,
                       std::span<const SecretLimb> secret, const Seed &seed) {
  RlweSample sample{seed.derive(Purpose::Mask), Limbs(ring.primes.size())};
  SmallPolynomial error =
      sampleError({seed.derive(Purpose::Noise), 0}, degreeOf(ring));
  parallelFor(basis.size(), degreeOf(ring), [&](size_t i) {
    uint32_t prime = basis[i];
    const Ntt &ntt = nttOf(ring, prime);
    const Modulus q = ntt.modulus();
    SecretLimb noise = evaluate(ntt, error);
    std::vector<uint64_t> limb = sample.mask(ring, prime);
    for (size_t k = 0; k < limb.size(); ++k)
      limb[k] = q.sub(noise[k], q.mul(limb[k], secret[prime][k]));
    sample.body[prime] = std::move(limb);
  });
  return sample;
}

CiphertextData blankCiphertext(const ValueSpec &spec, const KeyId &keyId) {
  Limbs limbs(spec.basis.size());
  return {keyId, spec.basis, spec.scale, spec.slots, {limbs, limbs}};
}

} // namespace weft::detail
