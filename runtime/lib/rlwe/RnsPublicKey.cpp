// Public keys over residues, and encryption with them.
//
// For a key (b, a), the pair (u b + e_0, u a + e_1) encrypts zero with noise of
// about 3.7 sqrt(N) a coefficient. It is computed with one spare prime and then
// divided by that prime, which leaves only the rounding's sqrt(N / 18).

#include "RnsRepresentation.h"
#include "weft/Error.h"
#include "weft/detail/support/Parallel.h"

#include <algorithm>
#include <set>

namespace weft::detail {
namespace {

template <class T> using Pair = std::array<T, 2>;

/// The largest prime outside the basis of a part of an input.
uint32_t sparePrime(const Ring &ring, const Basis &basis) {
  std::optional<uint32_t> best;
  for (uint32_t prime = 0; prime < ring.primes.size(); ++prime)
    if (std::ranges::count(basis, prime) == 0 &&
        (!best || ring.primes[prime] > ring.primes[*best]))
      best = prime;
  if (!best)
    throw Error("a public key needs a prime outside the basis of each input, "
                "and the ring has none; encrypt with the secret key");
  return *best;
}

/// One limb of (u b, u a), for the public key (b, a).
Pair<SecretLimb> timesKey(const Ring &ring, const RlweSample &key,
                          const SmallPolynomial &u, uint32_t prime) {
  const Ntt &ntt = nttOf(ring, prime);
  const Modulus q = ntt.modulus();
  std::vector<uint64_t> mask = expandMaskLimb(ring, key.maskSeed, prime);
  Pair<SecretLimb> products = {evaluate(ntt, u), SecretLimb(mask.size())};
  for (size_t k = 0; k < mask.size(); ++k) {
    products[1][k] = q.mul(products[0][k], mask[k]);
    products[0][k] = q.mul(products[0][k], key.body[prime][k]);
  }
  return products;
}

/// What to add to u b and to u a: a fresh error, minus the centred remainder of
/// the sum modulo the spare prime. Dividing by that prime is then exact, and
/// rounds to nearest.
Pair<WipedVector<int64_t>> roundingOffsets(const Ring &ring,
                                           const RlweSample &key,
                                           const SmallPolynomial &u,
                                           uint32_t spare, const Seed &seed) {
  const Ntt &ntt = nttOf(ring, spare);
  const Modulus p = ntt.modulus();
  Pair<SecretLimb> products = timesKey(ring, key, u, spare);
  Pair<WipedVector<int64_t>> offsets;
  parallelFor(2, u.size(), [&](size_t part) {
    ntt.inverse(products[part]);
    SmallPolynomial error = sampleError(
        {seed.derive(Purpose::Noise), static_cast<uint32_t>(part)}, u.size());
    offsets[part].resize(u.size());
    for (size_t k = 0; k < u.size(); ++k)
      offsets[part][k] = error[k] - p.toSigned(p.add(products[part][k],
                                                     p.fromSigned(error[k])));
  });
  return offsets;
}

} // namespace

Basis RnsRepresentation::publicKeyBasis(const Signature &signature) const {
  std::set<uint32_t> primes;
  for (const ValueSpec &input : signature.inputs)
    for (const PartSpec &part : input.parts) {
      primes.insert(part.basis.begin(), part.basis.end());
      primes.insert(sparePrime(signature.ring, part.basis));
    }
  return {primes.begin(), primes.end()};
}

Limbs RnsRepresentation::makePublicKeyBody(
    const SecretMaterial &secret, const RlweRandomness &randomness) const {
  const Ring &ring = secret.signature->ring;
  Basis basis = publicKeyBasis(*secret.signature);
  Limbs body(ring.primes.size());
  parallelFor(basis.size(), degreeOf(ring), [&](size_t i) {
    uint32_t prime = basis[i];
    body[prime] = makeBodyLimb(ring, randomness, prime, secret.limbs[prime]);
  });
  return body;
}

void RnsRepresentation::encryptZero(const Ring &ring,
                                    const RlweSample &publicKey,
                                    const Seed &seed,
                                    CiphertextData &ciphertext) const {
  const Basis &basis = ciphertext.basis;
  uint32_t spare = sparePrime(ring, basis);
  SmallPolynomial u =
      sampleTernary({seed.derive(Purpose::Secret), 0}, degreeOf(ring));
  Pair<WipedVector<int64_t>> offsets =
      roundingOffsets(ring, publicKey, u, spare, seed);

  parallelFor(basis.size(), 3 * degreeOf(ring), [&](size_t i) {
    const Ntt &ntt = nttOf(ring, basis[i]);
    const Modulus q = ntt.modulus();
    Multiplier inverse = q.prepare(invMod(ring.primes[spare], q.value()));
    Pair<SecretLimb> products = timesKey(ring, publicKey, u, basis[i]);
    for (size_t part = 0; part < 2; ++part) {
      SecretLimb offset = evaluate(ntt, offsets[part]);
      std::vector<uint64_t> &limb = ciphertext.polynomials[part][i];
      limb.resize(offset.size());
      for (size_t k = 0; k < limb.size(); ++k)
        limb[k] = q.mul(products[part][k] + offset[k], inverse);
    }
  });
}

} // namespace weft::detail
