// A program's relinearization and rotation keys: made limb by limb on demand,
// or all at once and kept in memory.

#include "Keys.h"
#include "contract/Specs.h"
#include "rlwe/Representation.h"
#include "weft/Error.h"
#include "weft/detail/support/Parallel.h"

#include <algorithm>
#include <string>
#include <variant>

namespace weft::detail {
namespace {

/// The seed of one switching key. It depends on the key's spec, not on its
/// index in the signature, so a test seed gives the same key however the
/// compiler orders the keys.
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

class StreamedKeys final : public EvaluationKeySet {
public:
  explicit StreamedKeys(const SecretMaterial &secret)
      : EvaluationKeySet(secret.signature, secret.id),
        keys(signature().keys.size()) {
    const Ring &ring = signature().ring;
    parallelFor(keys.size(), degreeOf(ring), [&](size_t i) {
      const KeySpec &spec = signature().keys[i];
      Seed seed = seedOf(secret, spec);
      std::vector<RlweRandomness> digits;
      for (size_t digit = 0; digit < spec.digits.size(); ++digit) {
        digits.emplace_back(ring, seed.derive(Purpose::SwitchingKey, digit));
        keys[i].maskSeeds.push_back(digits.back().maskSeed);
      }
      keys[i].body = representationOf(ring).makeSwitchingKeyBody(
          secret, spec, std::move(digits));
    });
  }

  MaskSeed maskSeed(uint32_t key, uint32_t digit) const override {
    return keys[key].maskSeeds[digit];
  }
  std::vector<uint64_t> body(uint32_t key, uint32_t digit,
                             uint32_t prime) const override {
    return keys[key].body(digit, prime);
  }

private:
  struct SwitchingKey {
    /// One seed for each digit.
    std::vector<MaskSeed> maskSeeds;
    SwitchingKeyBody body;
  };
  std::vector<SwitchingKey> keys;
};

class StoredKeys final : public EvaluationKeySet {
public:
  explicit StoredKeys(const SecretMaterial &secret)
      : EvaluationKeySet(secret.signature, secret.id) {
    const Ring &ring = signature().ring;
    StreamedKeys stream(secret);
    std::vector<std::array<uint32_t, 3>> places;
    for (const KeySpec &spec : signature().keys) {
      auto key = static_cast<uint32_t>(keys.size());
      keys.emplace_back();
      for (uint32_t digit = 0; digit < spec.digits.size(); ++digit) {
        keys[key].push_back({stream.maskSeed(key, digit),
                             std::vector<StoredLimb>(ring.primes.size())});
        for (uint32_t prime : basisOf(spec))
          places.push_back({key, digit, prime});
      }
    }
    parallelFor(places.size(), degreeOf(ring), [&](size_t i) {
      auto [key, digit, prime] = places[i];
      std::vector<uint64_t> limb = stream.body(key, digit, prime);
      StoredLimb &stored = keys[key][digit].body[prime];
      if (ring.primes[prime] >> 32 == 0)
        stored = std::vector<uint32_t>(limb.begin(), limb.end());
      else
        stored = std::move(limb);
    });
  }

  MaskSeed maskSeed(uint32_t key, uint32_t digit) const override {
    return keys[key][digit].maskSeed;
  }

  std::vector<uint64_t> body(uint32_t key, uint32_t digit,
                             uint32_t prime) const override {
    return std::visit(
        [](const auto &words) {
          return std::vector<uint64_t>(words.begin(), words.end());
        },
        keys[key][digit].body[prime]);
  }

private:
  using StoredLimb = std::variant<std::vector<uint32_t>, std::vector<uint64_t>>;

  struct StoredDigit {
    MaskSeed maskSeed;
    /// The body's limbs, indexed by prime.
    std::vector<StoredLimb> body;
  };

  std::vector<std::vector<StoredDigit>> keys;
};

} // namespace

std::vector<uint64_t> EvaluationKeySet::limb(uint32_t key, uint32_t digit,
                                             uint32_t part,
                                             uint32_t prime) const {
  const std::vector<KeySpec> &specs = signature().keys;
  if (key >= specs.size() || digit >= specs[key].digits.size() || part > 1 ||
      std::ranges::count(basisOf(specs[key]), prime) == 0)
    throw Error("evaluation key " + std::to_string(key) +
                " has no limb for digit " + std::to_string(digit) + ", part " +
                std::to_string(part) + " and prime " + std::to_string(prime));
  if (part == 0)
    return body(key, digit, prime);
  const Ring &ring = signature().ring;
  return representationOf(ring).expandKeyMask(ring, maskSeed(key, digit),
                                              prime);
}

std::unique_ptr<EvaluationKeySet>
streamSwitchingKeys(const SecretMaterial &secret) {
  return std::make_unique<StreamedKeys>(secret);
}

std::unique_ptr<EvaluationKeySet>
generateSwitchingKeys(const SecretMaterial &secret) {
  return std::make_unique<StoredKeys>(secret);
}

} // namespace weft::detail
