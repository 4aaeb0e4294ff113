// A prime and its constants, in the form that each arithmetic reads them. The
// host prepares them, and the fields of the device add only functions.

#ifndef WEFT_DETAIL_CUDA_PRIMES_H
#define WEFT_DETAIL_CUDA_PRIMES_H

#include "weft/contract/Kernel.h"
#include "weft/contract/NumberTheory.h"

#include <type_traits>

namespace weft::detail::cuda {

/// For `IntegerField`, which says what R is.
template <class Unsigned> class IntegerPrime {
public:
  using Word = Unsigned;

  struct alignas(2 * sizeof(Word)) Factor {
    Word value;
    Word quotient; ///< floor(value R / q)
  };

  static IntegerPrime of(uint64_t q) {
    IntegerPrime prime;
    prime.q = prime.qInverse = static_cast<Word>(q);
    prime.minusQ = -prime.q;
    prime.minusTwoQ = 2 * prime.minusQ;
    // An odd number is its own inverse modulo 8, and a step doubles the bits.
    for (unsigned bits = 3; bits < kBits; bits *= 2)
      prime.qInverse *= 2 - prime.q * prime.qInverse;
    return prime;
  }

  /// R mod q: memory holds a residue times this.
  uint64_t radix() const {
    return static_cast<uint64_t>((Wide{1} << kBits) % q);
  }
  Word makeWord(uint64_t residue) const { return static_cast<Word>(residue); }
  Factor makeFactor(uint64_t residue) const {
    return {makeWord(residue), static_cast<Word>((Wide{residue} << kBits) / q)};
  }

  /// Lifted words and the weights of a conversion are signed integers.
  WEFT_ANYWHERE static Word fromInteger(int64_t y) {
    return static_cast<Word>(y);
  }

protected:
  static constexpr unsigned kBits = 8 * sizeof(Word);
  using Wide = std::conditional_t<kBits == 32, uint64_t, Uint128>;

  Word q;
  Word qInverse; ///< Modulo R.
  // -q and -2q are stored, since deriving them from q costs a butterfly two
  // more instructions: the compiler recomputes them, and does not fuse a
  // subtraction with `min`.
  Word minusQ;
  Word minusTwoQ;
};

/// For `FloatField`. The interface is that of `IntegerPrime`.
class FloatPrime {
public:
  using Word = double;
  using Factor = double;

  static FloatPrime of(uint64_t q) {
    FloatPrime prime;
    prime.q = static_cast<double>(q);
    prime.qInverse = 1 / prime.q;
    return prime;
  }

  static uint64_t radix() { return 1; }
  Word makeWord(uint64_t residue) const {
    return fromInteger(centre(residue, static_cast<uint64_t>(q)));
  }
  Factor makeFactor(uint64_t residue) const { return makeWord(residue); }

  WEFT_ANYWHERE static Word fromInteger(int64_t y) {
    return static_cast<double>(y);
  }

protected:
  double q;
  double qInverse;
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_PRIMES_H
