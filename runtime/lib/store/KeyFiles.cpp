// The files that hold keys.

#include "Frame.h"
#include "ckks/Keys.h"
#include "contract/Specs.h"
#include "rlwe/Representation.h"
#include "weft/detail/store/Store.h"
#include "weft/detail/support/Parallel.h"

#include <algorithm>

namespace weft::detail {

//===----------------------------------------------------------------------===//
// The secret key
//===----------------------------------------------------------------------===//

void saveSecretKey(const ByteSink &sink, const Secret &key) {
  std::span seed = key.seed();
  FileWriter writer(sink, FileKind::SecretKey, key.signature(), key.id(),
                    seed.size());
  writer.write({reinterpret_cast<const char *>(seed.data()), seed.size()});
  writer.finish();
}

Seed loadSecretSeed(const StoredFile &file, const Signature &program) {
  file.expect({FileKind::SecretKey}, program);
  WipedVector<uint8_t> bytes(kSeedBytes);
  PayloadReader reader(file);
  reader.expectLeft(bytes.size());
  reader.read({reinterpret_cast<char *>(bytes.data()), bytes.size()});
  Seed seed = Seed::fromBytes(SeedBytes(bytes));
  if (keyIdOf(program.ring, seed) != file.keyId)
    file.refuse("it is damaged: the key is not the one that its id names");
  return seed;
}

std::unique_ptr<Secret> loadSecretKey(const StoredFile &file,
                                      const Signature &program) {
  return Secret::restore(program, loadSecretSeed(file, program).data());
}

//===----------------------------------------------------------------------===//
// The public key
//===----------------------------------------------------------------------===//

void savePublicKey(const ByteSink &sink, const PublicEncryptor &key) {
  const Ring &ring = key.signature().ring;
  Basis basis = representationOf(ring).publicKeyBasis(key.signature());
  const RlweSample &sample = key.sample();
  FileWriter writer(sink, FileKind::PublicKey, key.signature(), key.id(),
                    sizeof(MaskSeed) + countLimbBytes(ring, basis));
  writer.write(viewOf(sample.maskSeed));
  for (uint32_t prime : basis)
    writer.write(packLimb(sample.body[prime], ring.primes[prime]));
  writer.finish();
}

std::unique_ptr<PublicEncryptor> loadPublicKey(const StoredFile &file,
                                               const Signature &program) {
  file.expect({FileKind::PublicKey}, program);
  const Ring &ring = program.ring;
  Basis basis = representationOf(ring).publicKeyBasis(program);
  PayloadReader reader(file);
  reader.expectLeft(sizeof(MaskSeed) + countLimbBytes(ring, basis));
  RlweSample sample{reader.read<MaskSeed>(), Limbs(ring.primes.size())};
  for (uint32_t prime : basis)
    sample.body[prime] = reader.readLimb(ring.primes[prime], degreeOf(ring));
  return restorePublicKey(program, file.keyId, std::move(sample));
}

//===----------------------------------------------------------------------===//
// The evaluation keys
//===----------------------------------------------------------------------===//

namespace {

/// A key's digit is stored as the seed of its mask, then the limbs of its body.
uint64_t countDigitBytes(const Ring &ring, const KeySpec &key) {
  return sizeof(MaskSeed) + countLimbBytes(ring, basisOf(key));
}

class FileKeys final : public EvaluationKeySet {
public:
  FileKeys(const StoredFile &file, const Signature &program)
      : EvaluationKeySet(std::make_shared<Signature>(program), file.keyId),
        file(file) {
    uint64_t start = 0;
    for (const KeySpec &spec : program.keys) {
      starts.push_back(start);
      start += spec.digits.size() * countDigitBytes(program.ring, spec);
    }
  }

  MaskSeed maskSeed(uint32_t key, uint32_t digit) const override {
    return PayloadReader(file, startOf(key, digit)).read<MaskSeed>();
  }

  std::vector<uint64_t> body(uint32_t key, uint32_t digit,
                             uint32_t prime) const override {
    const Ring &ring = signature().ring;
    Basis before = basisOf(signature().keys[key]);
    before.erase(std::ranges::find(before, prime), before.end());
    return PayloadReader(file, startOf(key, digit) + sizeof(MaskSeed) +
                                   countLimbBytes(ring, before))
        .readLimb(ring.primes[prime], degreeOf(ring));
  }

private:
  uint64_t startOf(uint32_t key, uint32_t digit) const {
    return starts[key] +
           digit * countDigitBytes(signature().ring, signature().keys[key]);
  }

  StoredFile file;
  /// The offset of each key in the payload.
  std::vector<uint64_t> starts;
};

void forEachDigit(
    const Signature &program,
    const std::function<void(uint32_t, uint32_t, const Basis &)> &visit) {
  for (uint32_t key = 0; key < program.keys.size(); ++key)
    for (uint32_t digit = 0; digit < program.keys[key].digits.size(); ++digit)
      visit(key, digit, basisOf(program.keys[key]));
}

} // namespace

uint64_t countEvaluationKeyBytes(const Signature &program) {
  uint64_t bytes = 0;
  for (const KeySpec &spec : program.keys)
    bytes += spec.digits.size() * countDigitBytes(program.ring, spec);
  return bytes;
}

void saveEvaluationKeys(const ByteSink &sink, const EvaluationKeySet &keys) {
  const Signature &program = keys.signature();
  FileWriter writer(sink, FileKind::EvaluationKeys, program, keys.id(),
                    countEvaluationKeyBytes(program));
  forEachDigit(program, [&](uint32_t key, uint32_t digit, const Basis &basis) {
    std::vector<std::string> limbs(basis.size());
    parallelFor(limbs.size(), degreeOf(program.ring), [&](size_t i) {
      limbs[i] = packLimb(keys.body(key, digit, basis[i]),
                          program.ring.primes[basis[i]]);
    });
    writer.write(viewOf(keys.maskSeed(key, digit)));
    for (const std::string &limb : limbs)
      writer.write(limb);
  });
  writer.finish();
}

std::unique_ptr<EvaluationKeySet> loadEvaluationKeys(const StoredFile &file,
                                                     const Signature &program) {
  file.expect({FileKind::EvaluationKeys}, program);
  PayloadReader(file).expectLeft(countEvaluationKeyBytes(program));
  auto keys = std::make_unique<FileKeys>(file, program);
  forEachDigit(program, [&](uint32_t key, uint32_t digit, const Basis &basis) {
    parallelFor(basis.size(), degreeOf(program.ring) / 16,
                [&](size_t i) { keys->body(key, digit, basis[i]); });
  });
  return keys;
}

} // namespace weft::detail
