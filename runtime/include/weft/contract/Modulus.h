// Arithmetic modulo one prime, with no division or branch on the operands.

#ifndef WEFT_CONTRACT_MODULUS_H
#define WEFT_CONTRACT_MODULUS_H

#include "weft/contract/NumberTheory.h"

#include <cstdint>

namespace weft::detail {

/// A public residue with its Shoup quotient, floor(value 2^64 / q).
struct Multiplier {
  uint64_t value = 0;
  uint64_t quotient = 0;
};

/// `x - bound` if that is not negative, else `x`. Both are below 2^63.
constexpr uint64_t subtractIfAbove(uint64_t x, uint64_t bound) {
  uint64_t difference = x - bound;
  return difference + (bound & (0 - (difference >> 63)));
}

/// A prime below 2^61. Residues are canonical unless a function says otherwise.
class Modulus {
public:
  explicit Modulus(uint64_t q)
      : q(q), one(prepare(1)),
        radix(prepare(static_cast<uint64_t>((Uint128{1} << 64) % q))) {}

  uint64_t value() const { return q; }

  Multiplier prepare(uint64_t residue) const {
    return {residue, static_cast<uint64_t>((Uint128{residue} << 64) / q)};
  }

  uint64_t add(uint64_t a, uint64_t b) const {
    return subtractIfAbove(a + b, q);
  }

  uint64_t sub(uint64_t a, uint64_t b) const { return add(a, q - b); }

  /// A product in [0, 2q), for any word `a`.
  uint64_t mulLazy(uint64_t a, Multiplier b) const {
    return a * b.value -
           static_cast<uint64_t>(Uint128{a} * b.quotient >> 64) * q;
  }

  /// A product in [0, q), for any word `a`.
  uint64_t mul(uint64_t a, Multiplier b) const {
    return subtractIfAbove(mulLazy(a, b), q);
  }

  uint64_t mul(uint64_t a, uint64_t b) const { return reduce(Uint128{a} * b); }

  uint64_t reduce(Uint128 a) const {
    return add(mul(static_cast<uint64_t>(a >> 64), radix),
               mul(static_cast<uint64_t>(a), one));
  }

  /// The residue of a signed word.
  uint64_t fromSigned(int64_t a) const {
    // As an unsigned word, a negative number is 2^64 too large.
    auto word = static_cast<uint64_t>(a);
    return sub(mul(word, one), radix.value & (0 - (word >> 63)));
  }

  /// The representative in (-q/2, q/2).
  int64_t toSigned(uint64_t a) const {
    return static_cast<int64_t>(add(a, q / 2) - q / 2);
  }

private:
  uint64_t q;
  Multiplier one;
  /// 2^64 modulo q.
  Multiplier radix;
};

} // namespace weft::detail

#endif // WEFT_CONTRACT_MODULUS_H
