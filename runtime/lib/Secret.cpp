// The secret key: its generation, encryption with it, and decryption.

#include "Checks.h"
#include "Encoder.h"
#include "Keys.h"
#include "Parallel.h"
#include "weft/Error.h"

#include <algorithm>
#include <string>

namespace weft::detail {
namespace {

SecretMaterial expand(const Signature &signature, const Seed &seed) {
  const Ring &ring = signature.ring;
  SecretMaterial secret{std::make_shared<Signature>(signature), KeyId{}, seed,
                        std::vector<SecretLimb>(ring.primes.size())};

  // The ring goes into the id, since one test seed may serve many rings.
  std::vector<uint64_t> label = ring.primes;
  label.push_back(ring.logN);
  Seed identity = seed.derive(Purpose::Identity, label);
  std::copy_n(identity.data().begin(), secret.id.size(), secret.id.begin());

  SmallPolynomial s =
      sampleTernary({seed.derive(Purpose::Secret), 0}, degreeOf(ring));
  parallelFor(ring.primes.size(), s.size(), [&](size_t prime) {
    secret.limbs[prime] = evaluate(nttOf(ring, prime), s);
  });
  return secret;
}

class TernarySecret final : public Secret {
public:
  TernarySecret(const Signature &signature, const Seed &seed, bool isTest)
      : secret(expand(signature, seed)), isTest(isTest),
        seeds(testRoot(Purpose::SecretEncryption)) {}

  CiphertextData encrypt(size_t input,
                         std::span<const Complex> elements) override {
    const Signature &signature = *secret.signature;
    const Ring &ring = signature.ring;
    const ValueSpec &spec = inputSpec(signature, input);
    RlweSample zero = encryptZero(secret, spec.basis, seeds.next());
    CiphertextData ciphertext = blankCiphertext(spec, secret.id);
    parallelFor(spec.basis.size(), degreeOf(ring) / 4, [&](size_t i) {
      ciphertext.parts[0][i] = std::move(zero.body[spec.basis[i]]);
      ciphertext.parts[1][i] = zero.mask(ring, spec.basis[i]);
    });
    addEncodedInput(signature, input, elements, ciphertext.parts[0]);
    return ciphertext;
  }

  std::unique_ptr<EvaluationKeySet> makeEvaluationKeys() override {
    return generateSwitchingKeys(secret);
  }

  std::unique_ptr<EvaluationKeySet> streamEvaluationKeys() override {
    return streamSwitchingKeys(secret);
  }

  std::unique_ptr<Encryptor> makePublicKey() override {
    return generatePublicKey(secret, testRoot(Purpose::PublicEncryption));
  }

  std::vector<Complex>
  decrypt(size_t output, const CiphertextData &ciphertext) const override {
    const Ring &ring = secret.signature->ring;
    const ValueSpec &spec = outputSpec(*secret.signature, output);
    checkCiphertext("the ciphertext for output " + std::to_string(output),
                    ciphertext, ring, spec, secret.id);

    std::vector<SecretLimb> limbs(spec.basis.size());
    parallelFor(limbs.size(), degreeOf(ring) / 4, [&](size_t i) {
      const Modulus q(ring.primes[spec.basis[i]]);
      limbs[i] = secret.limbs[spec.basis[i]];
      for (size_t k = 0; k < limbs[i].size(); ++k)
        limbs[i][k] = q.add(ciphertext.parts[0][i][k],
                            q.mul(ciphertext.parts[1][i][k], limbs[i][k]));
    });
    WipedVector<Complex> slots =
        decode(ring, spec.basis, limbs, spec.slots, spec.scale);

    // The padding, and a real result's imaginary parts, hold bare noise.
    std::vector<Complex> elements(elementCount(spec));
    for (size_t i = 0; i < elements.size(); ++i)
      elements[i] = spec.isComplex ? slots[i] : slots[i].real();
    return elements;
  }

private:
  std::optional<Seed> testRoot(Purpose purpose) const {
    if (!isTest)
      return std::nullopt;
    return secret.seed.derive(purpose);
  }

  SecretMaterial secret;
  bool isTest;
  SeedSequence seeds;
};

} // namespace

std::unique_ptr<Secret> Secret::generate(const Signature &signature,
                                         std::optional<uint64_t> testSeed) {
  if (testSeed && signature.ring.security != 0)
    throw Error("a test seed makes every key predictable, so it needs "
                "security 'none', not " +
                std::to_string(signature.ring.security) + " bits");
  checkSignature(signature);
  return std::make_unique<TernarySecret>(
      signature, testSeed ? Seed::forTesting(*testSeed) : Seed::fromSystem(),
      testSeed.has_value());
}

} // namespace weft::detail
