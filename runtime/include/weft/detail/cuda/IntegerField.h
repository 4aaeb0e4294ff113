// Arithmetic modulo a prime in 32-bit or 64-bit integers.

#ifndef WEFT_DETAIL_CUDA_INTEGERFIELD_H
#define WEFT_DETAIL_CUDA_INTEGERFIELD_H

#include "weft/detail/cuda/MulWide.h"
#include "weft/detail/cuda/Pack.h"
#include "weft/detail/cuda/Primes.h"

namespace weft::detail::cuda {

/// With R = 2^kBits, a residue x is held as x R mod q, in [0, b q) for a bound
/// b. Products of two values are Montgomery's; products by a known factor are
/// Shoup's.
template <class Unsigned> class IntegerField : public IntegerPrime<Unsigned> {
  using Prime = IntegerPrime<Unsigned>;
  using Prime::kBits, Prime::q, Prime::qInverse, Prime::minusQ,
      Prime::minusTwoQ;
  using typename Prime::Wide;

public:
  using Word = Unsigned;
  using Signed = std::conditional_t<kBits == 32, int32_t, int64_t>;
  using typename Prime::Factor;

  WEFT_INLINE static Signed toInteger(Word y) { return static_cast<Signed>(y); }

  /// Primes are below R / kMaxBound, so a word holds any value of this bound.
  static constexpr unsigned kMaxBound = kBits == 32 ? 4 : 8;
  /// The limit on the product of the operands' bounds in `mul`. It keeps a b
  /// below q R.
  static constexpr unsigned kMaxProductBound = kMaxBound;
  /// The largest bound that `lazyScale` and `lift` accept.
  static constexpr unsigned kMaxScaledBound = kMaxBound;
  /// The bound of the results of `mul` and `lazyScale`.
  static constexpr unsigned kProductBound = 2;

  /// Takes a word of bound `from` to `reducedBound(limit)`. Each conditional
  /// subtraction halves the bound.
  WEFT_INLINE Word reduce(Word a, unsigned from, unsigned limit) const {
    if (kMaxBound > 4 && from > 4)
      a = below(a, 2 * minusTwoQ);
    if (from > 2 && limit <= 2)
      a = below(a, minusTwoQ);
    return limit == 1 ? below(a, minusQ) : a;
  }
  WEFT_INLINE static unsigned reducedBound(unsigned limit) { return limit; }

  /// A sum or difference has the sum of its operands' bounds. In `sub`, `bound`
  /// is that of `b`.
  WEFT_INLINE Word add(Word a, Word b) const { return a + b; }
  WEFT_INLINE Word sub(Word a, Word b, unsigned bound) const {
    return a - b - (bound == 2 ? minusTwoQ : bound * minusQ);
  }
  WEFT_INLINE Word mul(Word a, Word b) const { return divide(Wide{a} * b); }
  /// The product of a word and a factor, fully reduced.
  WEFT_INLINE Word scale(Word a, Factor f) const {
    return below(lazyScale(a, f), minusQ);
  }
  WEFT_INLINE Word lift(Word a, Factor f) const {
    Word y = scale(a, f);
    return y > q / 2 ? y - q : y;
  }

  /// A sum starts in [qR, 3qR), and `fold` brings it back there from anywhere
  /// in [0, 4qR). A product of two stored words is in [0, qR / 4). A lifted
  /// word, below R / 8, times a weight, below q / 2, is within qR / 16 of zero.
  using Sum = Wide;
  static constexpr unsigned kProductsPerFold = 4;
  static constexpr unsigned kWeightsPerFold = 16;
  /// The bound of the result of `total`.
  static constexpr unsigned kSumBound = 3;

  WEFT_INLINE Sum emptySum() const { return Wide{q} << kBits; }
  WEFT_INLINE void addProduct(Sum &sum, Word a, Word b) const {
    sum += Wide{a} * b;
  }
  WEFT_INLINE void addWeighted(Sum &sum, Word y, Word weight) const {
    sum += static_cast<Wide>(mulWide(toInteger(y), toInteger(weight)));
  }
  WEFT_INLINE void fold(Sum &sum) const {
    sum = withHigh(sum, below(high(sum), minusTwoQ) + q);
  }
  WEFT_INLINE Word total(Sum sum) const {
    return divide(withHigh(sum, below(high(sum), minusTwoQ)));
  }

  /// Shoup's product of any word and a factor, in [0, 2q).
  WEFT_INLINE Word lazyScale(Word a, Factor f) const {
    return a * f.value + mulHigh(a, f.quotient) * minusQ;
  }

  /// Harvey's butterflies: forward in [0, 4q) and inverse in [0, 2q). `twist`
  /// multiplies by the twiddle with `lazyScale`.
  template <class Twist>
  WEFT_INLINE void forward(Word &x, Word &y, unsigned /*stage*/,
                           Twist twist) const {
    Word u = below(x, minusTwoQ), t = twist(y);
    x = u + t;
    y = u - t - minusTwoQ;
  }
  template <class Twist>
  WEFT_INLINE void inverse(Word &x, Word &y, unsigned /*stage*/,
                           Twist twist) const {
    Word difference = x - y - minusTwoQ;
    x = below(x + y, minusTwoQ);
    y = twist(difference);
  }

  /// The bounds that a transform takes and returns.
  template <Shape Direction>
  static constexpr unsigned kInputBound = Direction == Shape::Forward ? 4 : 2;
  template <Shape Direction, unsigned LogN>
  static constexpr unsigned kOutputBound = kInputBound<Direction>;

private:
  /// The lesser of a and a + b modulo R. With b = -bound, it takes [0, 2 bound)
  /// to [0, bound).
  WEFT_INLINE static Word below(Word a, Word b) {
    // The compiler would turn this `min` into a test for overflow.
    if constexpr (kBits == 32)
      return __viaddmin_u32(a, b, a);
    else
      return min(a, a + b);
  }
  WEFT_INLINE static Word high(Wide a) { return static_cast<Word>(a >> kBits); }
  WEFT_INLINE static Wide withHigh(Wide a, Word top) {
    return Wide{top} << kBits | static_cast<Word>(a);
  }
  WEFT_INLINE static Word mulHigh(Word a, Word b) {
    if constexpr (kBits == 32)
      return __umulhi(a, b);
    else
      return __umul64hi(a, b);
  }

  /// Montgomery's reduction, a / R mod q. For a below b q R the result has
  /// bound b + 1, since it is q plus the difference of a word below b q and one
  /// below q.
  WEFT_INLINE Word divide(Wide a) const {
    return high(a) + q - mulHigh(static_cast<Word>(a) * qInverse, q);
  }
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_INTEGERFIELD_H
