// Arithmetic modulo a prime in integer lanes. Fields.h has the interface.

#ifndef WEFT_DETAIL_CPU_INTEGERFIELD_H
#define WEFT_DETAIL_CPU_INTEGERFIELD_H

#include "weft/detail/cpu/Multipliers.h"
#include "weft/detail/engine/Engine.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// With R = 2^M::kBits and q < R / 4, memory holds x R mod q, in [0, q). A
/// value of bound b is in [0, b q). Products with a constant are Shoup's, and
/// the rest Montgomery's. A lifted word y is signed, so it is stored as y + R /
/// 8, which is positive and below R / 4.
template <class M> class IntegerField {
public:
  using Vectors = M;
  using Word = typename M::Word;
  using Vec = typename M::Vec;
  using Sum = typename M::Wide;
  struct Factor {
    Vec w;
    /// floor(w R / q).
    Vec ratio;
  };

  static constexpr uint64_t kLiftOffset = uint64_t{1} << (M::kBits - 3);
  static constexpr unsigned kMaxBound = 4;
  static constexpr unsigned kSettledBound = 2;
  static constexpr unsigned kSumBound = 4;
  static constexpr unsigned kLazyStages = 3;
  /// A folded sum is below 2 q R and a term below q R / 4, so a sum stays below
  /// 4 q R, which is below R^2.
  static constexpr unsigned kFirstTerms = 16, kTermsPerFold = 8;

  explicit IntegerField(uint64_t prime)
      : q(M::splat(prime)), twoQ(q + q), minusQ(Vec{} - q),
        qInverse(M::splat(inverseModuloR(prime))),
        unitRatio(M::splat(ratio(1, prime))), minusOne(M::splat(-1)),
        prime(prime), toMemory(static_cast<uint64_t>(kR % prime), prime),
        fromMemory(invMod(toMemory.w, prime), prime) {}

  /// Whether the prime is small enough for the butterflies that reduce least
  /// often, in this direction.
  bool hasHeadroom(bool isForward) const {
    return prime < kR / (isForward && M::kAddsForFree ? 8 : 64);
  }

  Word encode(uint64_t residue) const { return toMemory(residue, prime); }
  uint64_t decode(Word word) const { return fromMemory(word, prime); }
  Word encodeTwiddle(uint64_t w) const { return ratio(w, prime); }

  Cell prepare(uint64_t residue, Access access) const {
    if (access == Access::Addend)
      return {encode(residue), 0};
    uint64_t w = access == Access::LiftFactor ? decode(residue) : residue;
    return {w, ratio(w, prime)};
  }

  /// Rewrites a conversion's weights in Montgomery form. Each weight's `extra`
  /// cancels the kLiftOffset of all terms up to and including its own.
  void prepareConversion(Cell *cells, size_t sources) const {
    uint64_t correction = 0;
    for (size_t i = 0; i <= sources; ++i) {
      Cell &weight = cells[i < sources ? 2 * i + 1 : 2 * i];
      Word word = encode(weight.word);
      correction = subMod(correction, mulMod(word, kLiftOffset, prime), prime);
      weight = {encode(word), correction};
    }
  }

  WEFT_INLINE static Vec constant(const Cell &cell) {
    return M::splat(cell.word);
  }
  WEFT_INLINE static Factor factor(const Cell &cell) {
    return {M::splat(cell.word), M::splat(cell.extra)};
  }
  /// Recovers w from its Shoup ratio, so that a table needs only one word for a
  /// twiddle: ratio q / R is in (w - 1, w).
  WEFT_INLINE Factor twiddle(Vec ratio) const {
    return {M::mulHigh(M::splat(1), ratio, q), ratio};
  }

  WEFT_INLINE Vec sub(Vec a, Vec b, unsigned boundOfB) const {
    Vec multiple = boundOfB == 1 ? q : boundOfB == 2 ? twoQ : twoQ + q;
    return a - b + multiple;
  }
  WEFT_INLINE Vec mul(Vec a, Vec b) const {
    Sum product = M::mulWide({}, a, b);
    return montgomery(M::high(product), M::low(product));
  }
  WEFT_INLINE Vec scale(Vec v, Factor f) const { return M::clean(shoup(v, f)); }
  WEFT_INLINE Vec reduce(Vec v, unsigned from, unsigned to) const {
    if (from > 2)
      v = subtractIfAbove(v, twoQ);
    return to == 1 ? subtractIfAbove(v, q) : v;
  }
  WEFT_INLINE Vec settle(Vec v) const { return M::clean(barrett(v)); }
  WEFT_INLINE Vec finish(Vec v) const { return reduce(settle(v), 2, 1); }
  WEFT_INLINE Vec lift(Vec v) const {
    // Adding (q - 1) / 2 turns the centred residue into the canonical one.
    Vec half = q >> 1;
    return reduce(v + half, 3, 1) + (M::splat(kLiftOffset) - half);
  }

  /// The forward butterfly, which adds up to 2q to a value. With headroom,
  /// values stay below (4 + 17 * 2) q through all stages, and without it below
  /// 4q. Where a product adds for free (IFMA), a stage instead moves a value by
  /// at most q, from [3q, 5q) with headroom and from [q, 3q) without.
  template <bool HasHeadroom>
  WEFT_INLINE void forward(Vec &x, Vec &y, Factor f, bool reduces) const {
    if constexpr (M::kAddsForFree) {
      Vec u = !HasHeadroom ? barrett(x, minusOne)
              : reduces    ? barrett(x, M::splat(-3))
                           : x;
      x = shoup(y, f, u, M::splat(1));
      y = u + u - x;
    } else {
      Vec u = HasHeadroom ? x : subtractIfAbove(x, twoQ);
      Vec t = shoup(y, f);
      x = u + t;
      y = u + twoQ - t;
    }
  }

  /// The inverse butterfly. Its inputs are below 32q with headroom, and below
  /// 2q without.
  template <bool HasHeadroom>
  WEFT_INLINE void inverse(Vec &x, Vec &y, Factor f, bool reduces) const {
    Vec sum = x + y;
    if constexpr (HasHeadroom) {
      y = shoup(y - x + M::splat(32 * prime), f);
      x = reduces ? barrett(sum) : sum;
    } else {
      y = shoup(y - x + twoQ, f);
      x = M::kAddsForFree ? barrett(sum) : subtractIfAbove(sum, twoQ);
    }
  }

  WEFT_INLINE static Sum emptySum() { return {}; }
  WEFT_INLINE static void accumulate(Sum &sum, Vec a, Vec b) {
    sum = M::mulWide(sum, a, b);
  }
  WEFT_INLINE void fold(Sum &sum) const {
    sum = M::join(subtractIfAbove(M::high(sum), twoQ), M::low(sum));
  }
  /// Reduces a sum to below 3q, which leaves room for the correction that
  /// `converted` adds.
  WEFT_INLINE Vec total(Sum sum) const {
    return montgomery(subtractIfAbove(M::high(sum), twoQ), M::low(sum));
  }
  WEFT_INLINE Vec converted(Sum sum, const Cell &lastWeight) const {
    return total(sum) + M::splat(lastWeight.extra);
  }

  /// Sums the `QuotientEstimate`s of lifted words. What their kLiftOffset adds
  /// to the sum is taken off through `bias`.
  template <unsigned Width> class Quotients {
  public:
    WEFT_INLINE void add(const Cell &source, const Cell &, const Vec *lifted) {
      unsigned shift = source.extra >> 32;
      uint32_t reciprocal = source.extra;
      bias -= (kLiftOffset >> shift) * reciprocal;
      unroll<Width>([&](unsigned i) WEFT_LAMBDA {
        accumulate(sums[i], lifted[i] >> shift, M::splat(reciprocal));
      });
    }
    /// The rounded sum, as a lifted word.
    WEFT_INLINE Vec operator[](unsigned i) const {
      return (M::quotient(sums[i], bias) & M::splat(2 * kMiddle - 1)) +
             M::splat(kLiftOffset - kMiddle);
    }

  private:
    /// This is added to the rounded sum to keep it positive. The result fits
    /// the ten bits that a 52-bit lane has above the fraction.
    static constexpr uint64_t kMiddle = 512;
    Sum sums[Width] = {};
    uint64_t bias = (2 * kMiddle + 1) << (QuotientEstimate::kFractionBits - 1);
  };

private:
  static constexpr Uint128 kR = Uint128{1} << M::kBits;

  /// Shoup's product with a constant, for one word at a time.
  struct ScalarFactor {
    uint64_t w, ratio;
    ScalarFactor(uint64_t w, uint64_t q)
        : w(w), ratio(static_cast<uint64_t>((Uint128{w} << 64) / q)) {}
    uint64_t operator()(uint64_t x, uint64_t q) const {
      uint64_t r = x * w - static_cast<uint64_t>(Uint128{x} * ratio >> 64) * q;
      return Multiplier64::min(r, r - q);
    }
  };

  static Word ratio(uint64_t w, uint64_t q) {
    return static_cast<Word>(w * kR / q);
  }

  static Word inverseModuloR(uint64_t q) {
    // q is its own inverse modulo 8, and each step of Newton's method doubles
    // the bits that are right.
    uint64_t inverse = q;
    for (int i = 0; i < 5; ++i)
      inverse *= 2 - q * inverse;
    return static_cast<Word>(inverse);
  }

  WEFT_INLINE static Vec subtractIfAbove(Vec v, Vec m) {
    return M::min(v, v - m);
  }
  /// `shoup` gives v w + addend, and `barrett` gives v, with the product or v
  /// reduced to [0, 2q) for any `v`. Both subtract `extra` times q, and are
  /// right only modulo R.
  WEFT_INLINE Vec shoup(Vec v, Factor f, Vec addend = Vec{},
                        Vec extra = Vec{}) const {
    return M::mulLow(M::mulLow(addend, v, f.w), M::mulHigh(extra, v, f.ratio),
                     minusQ);
  }
  WEFT_INLINE Vec barrett(Vec v, Vec extra = Vec{}) const {
    return M::mulLow(v, M::mulHigh(extra, v, unitRatio), minusQ);
  }
  /// Montgomery's reduction: (high R + low) / R modulo q, in (high, high + q].
  WEFT_INLINE Vec montgomery(Vec high, Vec low) const {
    return high - M::mulHigh(minusQ, M::mulLow(Vec{}, low, qInverse), q);
  }

  Vec q, twoQ, minusQ, qInverse, unitRatio;
  /// Clang makes this constant anew for each use, by an instruction that waits
  /// for its register's last value. That halves the speed of a forward NTT.
  Vec minusOne;
  uint64_t prime;
  ScalarFactor toMemory, fromMemory;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_INTEGERFIELD_H
