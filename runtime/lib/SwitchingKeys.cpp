// Key-switching keys, as `KeySpec` defines them.

#include "Checks.h"
#include "Keys.h"
#include "Parallel.h"
#include "weft/Error.h"
#include "weft/detail/Security.h"

#include <string>

namespace weft::detail {
namespace {

/// One sample for each digit.
using SwitchingKey = std::vector<RlweSample>;

/// The seed follows from what the key is, not from its place in the signature,
/// so a test seed gives the same key however the compiler orders them.
Seed seedOf(const SecretMaterial &secret, const KeySpec &spec) {
  std::vector<uint64_t> label = {spec.galois};
  auto append = [&](const Basis &basis) {
    label.push_back(basis.size());
    label.insert(label.end(), basis.begin(), basis.end());
  };
  append(spec.special);
  for (const Basis &digit : spec.digits)
    append(digit);
  return secret.seed.derive(Purpose::SwitchingKey, label);
}

/// s(X^galois) over `basis`, by the index of the prime.
std::vector<SecretLimb> permutedSecret(const SecretMaterial &secret,
                                       const Basis &basis, uint32_t galois) {
  const Ring &ring = secret.signature->ring;
  std::vector<uint32_t> sources(degreeOf(ring));
  for (uint32_t i = 0; i < sources.size(); ++i)
    sources[i] = automorphismSource(i, galois, ring.logN);

  std::vector<SecretLimb> limbs(ring.primes.size());
  parallelFor(basis.size(), sources.size() / 4, [&](size_t i) {
    SecretLimb &limb = limbs[basis[i]];
    limb.resize(sources.size());
    for (size_t k = 0; k < limb.size(); ++k)
      limb[k] = secret.limbs[basis[i]][sources[k]];
  });
  return limbs;
}

/// The ephemeral secret of bootstrapping, likewise.
std::vector<SecretLimb> sparseSecret(const SecretMaterial &secret,
                                     const Basis &basis) {
  const Ring &ring = secret.signature->ring;
  SmallPolynomial sparse =
      sampleSparse({secret.seed.derive(Purpose::SparseSecret), 0},
                   degreeOf(ring), kSparseWeight);
  std::vector<SecretLimb> limbs(ring.primes.size());
  parallelFor(basis.size(), sparse.size(), [&](size_t i) {
    limbs[basis[i]] = evaluate(nttOf(ring, basis[i]), sparse);
  });
  return limbs;
}

/// s^2, likewise.
std::vector<SecretLimb> squaredSecret(const SecretMaterial &secret,
                                      const Basis &basis) {
  const Ring &ring = secret.signature->ring;
  std::vector<SecretLimb> limbs(ring.primes.size());
  parallelFor(basis.size(), degreeOf(ring) / 4, [&](size_t i) {
    const Modulus q(ring.primes[basis[i]]);
    limbs[basis[i]] = secret.limbs[basis[i]];
    for (uint64_t &word : limbs[basis[i]])
      word = q.mul(word, word);
  });
  return limbs;
}

/// Adds P times a limb of the secret that the key switches from.
void addSource(const Ring &ring, const KeySpec &spec, uint32_t prime,
               const SecretLimb &source, std::span<uint64_t> limb) {
  const Modulus q(ring.primes[prime]);
  uint64_t product = 1;
  for (uint32_t special : spec.special)
    product = q.mul(product, ring.primes[special]);
  Multiplier factor = q.prepare(product);
  for (size_t k = 0; k < limb.size(); ++k)
    limb[k] = q.add(limb[k], q.mul(source[k], factor));
}

SwitchingKey generateKey(const SecretMaterial &secret, const KeySpec &spec) {
  const Ring &ring = secret.signature->ring;
  Basis basis = basisOf(spec);
  Seed seed = seedOf(secret, spec);
  auto encrypt = [&](std::span<const SecretLimb> from,
                     std::span<const SecretLimb> to) {
    SwitchingKey key;
    for (const Basis &digit : spec.digits) {
      RlweSample sample = encryptZero(
          ring, basis, to, seed.derive(Purpose::SwitchingKey, key.size()));
      for (uint32_t prime : digit)
        addSource(ring, spec, prime, from[prime], sample.body[prime]);
      key.push_back(std::move(sample));
    }
    return key;
  };
  switch (spec.galois) {
  case KeySpec::kRelinearization:
    return encrypt(squaredSecret(secret, basis), secret.limbs);
  case KeySpec::kToSparse:
    return encrypt(secret.limbs, sparseSecret(secret, basis));
  case KeySpec::kFromSparse:
    return encrypt(sparseSecret(secret, basis), secret.limbs);
  default:
    return encrypt(
        secret.limbs,
        permutedSecret(secret, basis, inverseElement(spec.galois, ring.logN)));
  }
}

class SwitchingKeys final : public EvaluationKeySet {
public:
  explicit SwitchingKeys(const SecretMaterial &secret)
      : program(secret.signature), keyId(secret.id),
        keys(program->keys.size()) {
    const Ring &ring = program->ring;
    parallelFor(
        keys.size(), ring.primes.size() * degreeOf(ring),
        [&](size_t i) { keys[i] = generateKey(secret, program->keys[i]); });
  }

  const Signature &signature() const override { return *program; }
  KeyId id() const override { return keyId; }

  std::vector<uint64_t> limb(uint32_t key, uint32_t digit, uint32_t part,
                             uint32_t prime) const override {
    if (key >= keys.size() || digit >= keys[key].size() || part > 1 ||
        prime >= program->ring.primes.size() ||
        keys[key][digit].body[prime].empty())
      throw Error("evaluation key " + std::to_string(key) +
                  " has no limb for digit " + std::to_string(digit) +
                  ", part " + std::to_string(part) + " and prime " +
                  std::to_string(prime));
    const RlweSample &sample = keys[key][digit];
    return part == 0 ? sample.body[prime] : sample.mask(program->ring, prime);
  }

private:
  std::shared_ptr<const Signature> program;
  KeyId keyId;
  std::vector<SwitchingKey> keys;
};

} // namespace

std::unique_ptr<EvaluationKeySet>
generateSwitchingKeys(const SecretMaterial &secret) {
  return std::make_unique<SwitchingKeys>(secret);
}

} // namespace weft::detail
