// The client's side of CKKS: keys, encryption and decryption.

#ifndef WEFT_DETAIL_CKKS_SCHEME_H
#define WEFT_DETAIL_CKKS_SCHEME_H

#include "weft/contract/ClearValues.h"
#include "weft/detail/rlwe/Checks.h"
#include "weft/detail/rlwe/Ciphertext.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace weft::detail {

using SeedBytes = std::span<const uint8_t, kSeedBytes>;

/// Encodes n slots, n a power of two, at `scale`. In evaluation form each value
/// occurs N / 2n times in a row, so a limb holds just the 2n distinct words.
/// For N = 8 and n = 2, the limb {a, b, c, d} stands for {a, a, b, b, c, c, d,
/// d}.
Limbs encode(const Ring &ring, const Basis &basis,
             std::span<const Complex> slots, Scale scale);

/// What all keys have: the program that they are for, and their secret's id.
class Key {
public:
  Key(std::shared_ptr<const Signature> program, const KeyId &keyId)
      : program(std::move(program)), keyId(keyId) {}
  virtual ~Key() = default;

  const Signature &signature() const { return *program; }
  const KeyId &id() const { return keyId; }

private:
  std::shared_ptr<const Signature> program;
  KeyId keyId;
};

/// The switching keys that a signature lists. Each digit of a key is a pair of
/// polynomials: a body, and a uniform mask that a seed expands to.
class EvaluationKeySet : public Key {
public:
  using Key::Key;

  /// One limb of a digit's body (part 0) or mask (part 1). Throws if there is
  /// no such limb.
  std::vector<uint64_t> limb(uint32_t key, uint32_t digit, uint32_t part,
                             uint32_t prime) const;

  virtual std::vector<uint64_t> body(uint32_t key, uint32_t digit,
                                     uint32_t prime) const = 0;
  virtual MaskSeed maskSeed(uint32_t key, uint32_t digit) const = 0;
};

class Encryptor : public Key {
public:
  using Key::Key;

  /// Encrypts the elements of an input. Throws unless they pass `checkInput`.
  virtual EncryptedTensor encrypt(size_t input,
                                  std::span<const Complex> elements) = 0;
};

struct RlweSample;

class PublicEncryptor : public Encryptor {
public:
  using Encryptor::Encryptor;

  /// The public key itself, which is an encryption of zero.
  virtual const RlweSample &sample() const = 0;
};

/// Whether an output's planned error is within the program's precision, for a
/// result with these elements.
bool meetsPrecision(const Signature &signature, size_t output,
                    std::span<const Complex> elements);

/// Rounds a decrypted result to the grid that hides its noise. Throws unless it
/// then `meetsPrecision`.
std::vector<Complex> roundResult(const Signature &signature, size_t output,
                                 std::span<const Complex> elements);

/// The magnitude that a result's precision is relative to: p bits allow an
/// error of 2^-p times this. It is the largest magnitude among the elements,
/// but at least 1. If the spec's range lies within (-1, 1), the range's bound
/// takes the place of that 1, unless it is 0.
double errorUnit(const TensorSpec &spec, std::span<const Complex> elements);

/// Applies the result's `finish`, if it has one. `roundResult` ends with this.
std::vector<Complex> finishResult(const TensorSpec &spec,
                                  std::vector<Complex> elements);

/// A secret key, which encrypts, decrypts and makes the other keys. Every key
/// may be used from several threads at once.
class Secret : public Encryptor {
public:
  using Encryptor::Encryptor;

  /// With `testSeed`, which needs a ring that claims no security, every key and
  /// the sequence of ciphertexts are functions of the seed.
  static std::unique_ptr<Secret>
  generate(const Signature &signature,
           std::optional<uint64_t> testSeed = std::nullopt);
  /// The key whose `seed()` this is. The signature must have passed
  /// `checkSignature`.
  static std::unique_ptr<Secret> restore(const Signature &signature,
                                         SeedBytes seed);

  /// The seed from which the secret, the public key and the evaluation keys are
  /// derived. Ciphertexts get fresh randomness.
  virtual SeedBytes seed() const = 0;

  virtual std::unique_ptr<EvaluationKeySet> makeEvaluationKeys() = 0;
  /// The keys of `makeEvaluationKeys`, for an evaluator in this process. Each
  /// limb is made when it is asked for, so they take next to no memory. But the
  /// result is as secret as this object, and must not outlive it.
  virtual std::unique_ptr<EvaluationKeySet> streamEvaluationKeys() = 0;
  virtual std::unique_ptr<PublicEncryptor> makePublicKey() = 0;

  /// A callback that sees a result before it is rounded. The result's noise
  /// reveals information about the key, so the callback must keep no copy.
  using Inspector = std::function<void(std::span<const Complex>)>;

  /// The elements of an output, rounded. Throws unless they are right to the
  /// program's precision: if a guard has tripped, if the result is too small
  /// for its planned error, or if its slots show too much noise or damage.
  virtual std::vector<Complex> decrypt(size_t output,
                                       const EncryptedTensor &tensor,
                                       const Inspector &inspect = {}) const = 0;
  /// Estimates the bits of precision that an output has, up to the program's
  /// precision. Unlike `decrypt`, it accepts too few bits, but it still throws
  /// for a tripped guard or for garbage.
  virtual unsigned estimatePrecision(size_t output,
                                     const EncryptedTensor &tensor) const = 0;
};

} // namespace weft::detail

#endif // WEFT_DETAIL_CKKS_SCHEME_H
