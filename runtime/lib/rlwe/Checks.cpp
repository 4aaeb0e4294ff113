#include "weft/detail/rlwe/Checks.h"

#include "Representation.h"
#include "contract/Checks.h"
#include "support/Messages.h"
#include "weft/Error.h"
#include "weft/contract/Names.h"
#include "weft/contract/OneHot.h"
#include "weft/contract/Security.h"

#include <algorithm>
#include <limits>

namespace weft::detail {
namespace {

using std::to_string;

/// Throws if a modulus of this many `bits` is too large for the security that
/// the ring claims. `maxBits` is a table of Security.h, and messages call the
/// modulus `name`.
void checkSecurity(const Ring &ring, const std::string &name, int bits,
                   unsigned (&maxBits)(unsigned, unsigned)) {
  if (ring.security == 0)
    return;
  std::string claim = to_string(ring.security) + "-bit security at degree 2^" +
                      to_string(ring.logN);
  int limit = static_cast<int>(maxBits(ring.security, ring.logN));
  if (limit == 0)
    throw Error("no " + name + " is known to give " + claim);
  if (bits > limit)
    throw Error("the " + name + " has " + to_string(bits) + " bits, but " +
                claim + " allows at most " + to_string(limit));
}

void checkKeySpec(const Ring &ring, const KeySpec &key) {
  if (uint32_t element = KeySpec::elementOf(key.galois);
      element % 2 == 0 || element > conjugationElement(ring.logN))
    throw Error("the Galois element " + to_string(key.galois) +
                " must be odd and below 2N");
  Basis basis = basisOf(key);
  checkBasis(ring, basis);
  if (std::ranges::any_of(key.digits, &Basis::empty))
    throw Error("each digit of a key must have a prime");
  representationOf(ring).checkKey(key);
  if (key.galois != KeySpec::kToSparse)
    return;
  checkSecurity(ring, "modulus of a key under the sparse secret",
                countBits(ring, basis), maxSparseModulusBits);
}

void checkValueSpec(const Ring &ring, const ValueSpec &spec) {
  for (const PartSpec &part : spec.parts) {
    checkEncoding(ring, part.basis, spec.slots, part.scale);
    if (!representationOf(ring).holds(ring, part))
      throw Error("the ring has no big integers of " +
                  counted(part.bits, "bit") + " over the basis " +
                  describe(part.basis));
  }
  if (!(spec.error >= 0) || !(spec.grid == 0 || std::isnormal(spec.grid)))
    throw Error("a result's planned error and grid must be positive numbers");
  if (!spec.guards.empty() && spec.guards.size() >= spec.parts.size())
    throw Error("a result must have more parts than guards");
  if (std::ranges::any_of(spec.guards, [](const GuardSpec &guard) {
        return guard.kind > GuardSpec::Kind::Tie;
      }))
    throw Error("a guard is of an unknown kind");
  if (std::string problem = checkLayout(getEncodedShape(spec), spec.layout,
                                        spec.countElementParts() * spec.slots);
      !problem.empty())
    throw Error(problem);
  checkTensorSpec(spec);
}

void checkLimbs(const std::string &name, const Limbs &limbs, const Ring &ring,
                const Basis &basis) {
  if (limbs.size() != basis.size())
    throw Error(name + " has " + counted(limbs.size(), "limb") + " for " +
                counted(basis.size(), "prime"));
  size_t degree = size_t{1} << ring.logN;
  for (size_t i = 0; i < limbs.size(); ++i) {
    if (limbs[i].size() != degree)
      throw Error(name + " is from a ring of degree " +
                  to_string(limbs[i].size()) + ", not " + to_string(degree));
    uint64_t q = ring.primes[basis[i]];
    if (std::ranges::any_of(limbs[i], [q](uint64_t word) { return word >= q; }))
      throw Error(name + " is damaged or from another ring: a residue is not " +
                  "below the prime " + to_string(q));
  }
}

void checkPart(const std::string &name, const CiphertextData &ciphertext,
               const Ring &ring, const PartSpec &spec, const KeyId &keyId) {
  if (ciphertext.keyId != keyId)
    throw Error(name + " is encrypted under key " + toHex(ciphertext.keyId) +
                ", not under key " + toHex(keyId));
  if (ciphertext.basis != spec.basis)
    throw Error(name + " has the basis " + describe(ciphertext.basis) +
                ", not " + describe(spec.basis));
  if (ciphertext.bits != spec.bits)
    throw Error(name + " has a modulus of " + counted(ciphertext.bits, "bit") +
                ", not " + to_string(spec.bits));
  if (ciphertext.scale.high != spec.scale.high ||
      ciphertext.scale.low != spec.scale.low)
    throw Error(name + " has the scale " + describe(ciphertext.scale) +
                ", not " + describe(spec.scale));
  for (const Limbs &limbs : ciphertext.polynomials)
    checkLimbs(name, limbs, ring, spec.basis);
}

} // namespace

void checkSignature(const Signature &signature) {
  const Ring &ring = signature.ring;
  checkPrimes(ring);
  checkSecurity(ring, "modulus", representationOf(ring).countKeyBits(ring),
                maxModulusBits);
  if (signature.precision >= std::numeric_limits<double>::digits)
    throw Error("no result can be rounded to a precision of " +
                counted(signature.precision, "bit"));
  for (const KeySpec &key : signature.keys)
    checkKeySpec(ring, key);
  for (const auto *specs : {&signature.inputs, &signature.outputs})
    for (const ValueSpec &spec : *specs)
      checkValueSpec(ring, spec);
  for (const ValueSpec &spec : signature.inputs)
    if (!spec.guards.empty())
      throw Error("only a result can have a guard");
  if (std::ranges::any_of(signature.outputs, &TensorSpec::isOneHot) ||
      std::ranges::any_of(signature.publicInputs, &TensorSpec::isOneHot))
    throw Error("only an encrypted input can be one-hot");
  for (const TensorSpec &spec : signature.publicInputs)
    checkTensorSpec(spec);
}

void checkTensor(const std::string &name, const EncryptedTensor &tensor,
                 const Ring &ring, const ValueSpec &spec, const KeyId &keyId) {
  if (tensor.parts.size() != spec.parts.size())
    throw Error(name + " has " + counted(tensor.parts.size(), "part") +
                ", not " + to_string(spec.parts.size()));
  for (size_t i = 0; i < spec.parts.size(); ++i) {
    checkPart(name, tensor.parts[i], ring, spec.parts[i], keyId);
    if (tensor.parts[i].slots != spec.slots)
      throw Error(name + " has " + counted(tensor.parts[i].slots, "slot") +
                  ", not " + to_string(spec.slots));
  }
  if (tensor.layout != spec.layout)
    throw Error(name + " has its elements in other slots: it was made for " +
                "another input or output");
}

} // namespace weft::detail
