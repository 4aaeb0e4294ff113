// Scalar arithmetic modulo word-sized primes, for the compiler and the runtime.

#ifndef WEFT_CONTRACT_NUMBERTHEORY_H
#define WEFT_CONTRACT_NUMBERTHEORY_H

#include <cstdint>

namespace weft::detail {

__extension__ using Uint128 = unsigned __int128;
__extension__ using Int128 = __int128;

// In the functions below, residues are in [0, q), and q is below 2^62.

constexpr uint64_t addMod(uint64_t a, uint64_t b, uint64_t q) {
  return a + b >= q ? a + b - q : a + b;
}

constexpr uint64_t subMod(uint64_t a, uint64_t b, uint64_t q) {
  return a >= b ? a - b : a + q - b;
}

constexpr uint64_t mulMod(uint64_t a, uint64_t b, uint64_t q) {
  return static_cast<uint64_t>(static_cast<Uint128>(a) * b % q);
}

constexpr uint64_t powMod(uint64_t base, uint64_t exponent, uint64_t q) {
  uint64_t result = 1;
  for (; exponent != 0; exponent >>= 1, base = mulMod(base, base, q))
    if (exponent & 1)
      result = mulMod(result, base, q);
  return result;
}

/// The inverse of `a` modulo the prime `q`.
constexpr uint64_t invMod(uint64_t a, uint64_t q) {
  return powMod(a, q - 2, q);
}

/// The representative of `a` in (-q/2, q/2).
constexpr int64_t centre(uint64_t a, uint64_t q) {
  return static_cast<int64_t>(a > q / 2 ? a - q : a);
}

/// The canonical residue of a signed integer.
constexpr uint64_t reduceSigned(int64_t a, uint64_t q) {
  int64_t r = a % static_cast<int64_t>(q);
  return static_cast<uint64_t>(r) + (r < 0 ? q : 0);
}

/// The low `bits` bits of `value`, in reverse order.
constexpr uint32_t reverseBits(uint32_t value, unsigned bits) {
  auto swap = [&](unsigned width, uint32_t mask) {
    value = (value & mask) << width | (value >> width & mask);
  };
  swap(1, 0x55555555);
  swap(2, 0x33333333);
  swap(4, 0x0f0f0f0f);
  swap(8, 0x00ff00ff);
  swap(16, 0x0000ffff);
  return static_cast<uint32_t>(uint64_t{value} << bits >> 32);
}

bool isPrime(uint64_t n);

/// The smallest primitive 2N-th root of unity psi modulo a prime q = 1 (mod
/// 2N).
///
/// It fixes the evaluation form for every back end: position i of a limb holds
/// a(psi^(2 reverseBits(i, logN) + 1)).
uint64_t minimalRoot(uint64_t q, unsigned logN);

/// In evaluation form an automorphism is a permutation: a(X^galois)[position] =
/// a(X)[automorphismSource(position, galois, logN)]. It maps aligned blocks of
/// 2^k positions to aligned blocks.
constexpr uint32_t automorphismSource(uint32_t position, uint32_t galois,
                                      unsigned logN) {
  uint32_t exponent = (2 * reverseBits(position, logN) + 1) * galois;
  return reverseBits(exponent >> 1, logN);
}

/// The Galois element that moves slot i + `steps` to slot i.
constexpr uint32_t rotationElement(uint64_t steps, unsigned logN) {
  return static_cast<uint32_t>(powMod(5, steps, uint64_t{2} << logN));
}

/// The Galois element that conjugates every slot.
constexpr uint32_t conjugationElement(unsigned logN) {
  return (uint32_t{2} << logN) - 1;
}

constexpr uint32_t inverseElement(uint32_t galois, unsigned logN) {
  uint64_t n = uint64_t{1} << logN;
  return static_cast<uint32_t>(powMod(galois, n - 1, 2 * n));
}

/// Estimates y / q in fixed point, for a centred residue y, as `(y >> shift) *
/// reciprocal / 2^kFractionBits`. An exact basis conversion sums these to learn
/// which multiple of Q to subtract. Both factors fit in 32 signed bits and the
/// product in a double, so every arithmetic gets the same integer.
struct QuotientEstimate {
  static constexpr unsigned kFractionBits = 42;
  uint32_t shift = 0;
  uint32_t reciprocal = 0;

  constexpr explicit QuotientEstimate(uint64_t q) {
    while ((q >> shift) >= (uint64_t{1} << 22))
      ++shift;
    reciprocal = static_cast<uint32_t>(
        ((Uint128{1} << (kFractionBits + shift)) + q / 2) / q);
  }

  constexpr int64_t operator()(int64_t y) const {
    return (y >> shift) * reciprocal;
  }

  /// The integer nearest to a sum of estimates.
  static constexpr int64_t round(int64_t sum) {
    return (sum + (int64_t{1} << (kFractionBits - 1))) >> kFractionBits;
  }
};

} // namespace weft::detail

#endif // WEFT_CONTRACT_NUMBERTHEORY_H
