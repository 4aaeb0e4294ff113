#include "RnsRepresentation.h"

#include "weft/detail/support/Parallel.h"

#include <bit>

namespace weft::detail {

std::vector<uint64_t> expandMaskLimb(const Ring &ring, const MaskSeed &seed,
                                     uint32_t prime) {
  return sampleUniform({Seed::fromBytes(seed), prime}, ring.primes[prime],
                       degreeOf(ring));
}

std::vector<uint64_t> makeBodyLimb(const Ring &ring,
                                   const RlweRandomness &randomness,
                                   uint32_t prime, const SecretLimb &secret) {
  const Ntt &ntt = nttOf(ring, prime);
  const Modulus q = ntt.modulus();
  SecretLimb noise = evaluate(ntt, randomness.error);
  std::vector<uint64_t> limb = expandMaskLimb(ring, randomness.maskSeed, prime);
  for (size_t k = 0; k < limb.size(); ++k)
    limb[k] = q.sub(noise[k], q.mul(limb[k], secret[k]));
  return limb;
}

int RnsRepresentation::countKeyBits(const Ring &ring) const {
  return countBits(ring, firstPrimes(ring.primes.size()));
}

bool RnsRepresentation::holds(const Ring & /*ring*/,
                              const PartSpec &part) const {
  return part.bits == 0;
}

void RnsRepresentation::checkKey(const KeySpec & /*key*/) const {}

std::vector<SecretLimb>
RnsRepresentation::prepareSecret(const Ring &ring,
                                 const SmallPolynomial &secret) const {
  std::vector<SecretLimb> limbs(ring.primes.size());
  parallelFor(limbs.size(), degreeOf(ring), [&](size_t prime) {
    limbs[prime] = evaluate(nttOf(ring, prime), secret);
  });
  return limbs;
}

std::vector<uint64_t> RnsRepresentation::expandKeyMask(const Ring &ring,
                                                       const MaskSeed &seed,
                                                       uint32_t prime) const {
  return expandMaskLimb(ring, seed, prime);
}

void RnsRepresentation::makeBody(const SecretMaterial &secret,
                                 const RlweRandomness &randomness,
                                 CiphertextData &ciphertext) const {
  const Ring &ring = secret.signature->ring;
  const Basis &basis = ciphertext.basis;
  parallelFor(basis.size(), degreeOf(ring), [&](size_t i) {
    ciphertext.polynomials[0][i] =
        makeBodyLimb(ring, randomness, basis[i], secret.limbs[basis[i]]);
  });
}

void RnsRepresentation::expandMask(const Ring &ring, const MaskSeed &seed,
                                   CiphertextData &ciphertext) const {
  Limbs &mask = ciphertext.polynomials[1];
  parallelFor(mask.size(), degreeOf(ring) / 4, [&](size_t i) {
    mask[i] = expandMaskLimb(ring, seed, ciphertext.basis[i]);
  });
}

void RnsRepresentation::addMessage(const Ring &ring,
                                   const RoundedIntegers &message,
                                   CiphertextData &ciphertext) const {
  Limbs &body = ciphertext.polynomials[0];
  Limbs values = evaluateSubring(ring, ciphertext.basis, message);
  unsigned logRepeats = ring.logN - std::countr_zero(message.leading.size());
  for (size_t i = 0; i < body.size(); ++i) {
    const Modulus q(ring.primes[ciphertext.basis[i]]);
    for (size_t k = 0; k < body[i].size(); ++k)
      body[i][k] = q.add(body[i][k], values[i][k >> logRepeats]);
    OPENSSL_cleanse(values[i].data(), values[i].size() * sizeof(uint64_t));
  }
}

ScaledReals RnsRepresentation::decrypt(const SecretMaterial &secret,
                                       const CiphertextData &ciphertext,
                                       size_t count) const {
  const Ring &ring = secret.signature->ring;
  const Basis &basis = ciphertext.basis;
  std::vector<SecretLimb> limbs(basis.size());
  parallelFor(limbs.size(), degreeOf(ring) / 4, [&](size_t i) {
    const Modulus q(ring.primes[basis[i]]);
    limbs[i] = secret.limbs[basis[i]];
    for (size_t k = 0; k < limbs[i].size(); ++k)
      limbs[i][k] = q.add(ciphertext.polynomials[0][i][k],
                          q.mul(ciphertext.polynomials[1][i][k], limbs[i][k]));
  });
  return composeSubring(ring, basis, limbs, count);
}

uint64_t
RnsRepresentation::constantCoefficient(const Ring &ring, uint32_t prime,
                                       std::span<const uint64_t> limb) const {
  return subringCoefficients(nttOf(ring, prime), limb, 1).front();
}

std::vector<uint64_t> RnsRepresentation::constantLimb(const Ring &ring,
                                                      uint64_t word) const {
  std::vector<uint64_t> limb(degreeOf(ring), word);
  return limb;
}

} // namespace weft::detail
