// Exact arithmetic modulo a prime below 2^50 in doubles.

#ifndef WEFT_DETAIL_CUDA_FLOATFIELD_H
#define WEFT_DETAIL_CUDA_FLOATFIELD_H

#include "weft/detail/cuda/Pack.h"
#include "weft/detail/cuda/Primes.h"

namespace weft::detail::cuda {

/// A value of bound b is an integer in (-b q, b q), and a factor is within q /
/// 2 of zero. Each operation is an intrinsic, which the compiler never
/// contracts. The interface is that of `IntegerField`.
class FloatField : public FloatPrime {
public:
  using Signed = int64_t;

  WEFT_INLINE static Signed toInteger(Word y) { return __double2ll_rn(y); }

  /// Doubles hold every integer up to 8q.
  static constexpr unsigned kMaxBound = 8;
  /// These two limits keep the c of `mul` below 2, so that its result is below
  /// q.
  static constexpr unsigned kMaxProductBound = 2;
  static constexpr unsigned kMaxScaledBound = 4;
  static constexpr unsigned kProductBound = 1;

  WEFT_INLINE Word reduce(Word a, unsigned /*from*/, unsigned /*limit*/) const {
    return reduce(a);
  }
  WEFT_INLINE static unsigned reducedBound(unsigned /*limit*/) { return 1; }

  WEFT_INLINE Word add(Word a, Word b) const { return __dadd_rn(a, b); }
  WEFT_INLINE Word sub(Word a, Word b, unsigned /*bound*/) const {
    return __dsub_rn(a, b);
  }

  /// For |ab| = c q^2 with c < 2, the result is within (1/2 + c/4) q of zero:
  /// the errors of `high` and of `qInverse` each add at most c q / 8.
  WEFT_INLINE Word mul(Word a, Word b) const {
    double high = __dmul_rn(a, b);
    return __dadd_rn(reduce(high), __fma_rn(a, b, -high));
  }
  WEFT_INLINE Word scale(Word a, Factor f) const { return mul(a, f); }
  WEFT_INLINE Word lift(Word a, Factor f) const {
    double y = mul(a, f);
    return fabs(y) > q / 2 ? __dsub_rn(y, copysign(q, y)) : y;
  }

  /// A term is within 0.75 q, even when a lifted word of 49 bits meets a small
  /// prime. So a folded sum plus eight terms is within 6.6 q.
  using Sum = double;
  static constexpr unsigned kProductsPerFold = 8;
  static constexpr unsigned kWeightsPerFold = 8;
  static constexpr unsigned kSumBound = 7;

  WEFT_INLINE Sum emptySum() const { return 0; }
  WEFT_INLINE void addProduct(Sum &sum, Word a, Word b) const {
    sum = __dadd_rn(sum, mul(a, b));
  }
  WEFT_INLINE void addWeighted(Sum &sum, Word y, Word weight) const {
    addProduct(sum, y, weight);
  }
  WEFT_INLINE void fold(Sum &sum) const { sum = reduce(sum); }
  WEFT_INLINE Word total(Sum sum) const { return sum; }

  /// Takes |a| = c q with c < 4 to within (1/2 + c/8) q.
  WEFT_INLINE Word lazyScale(Word a, Factor f) const { return mul(a, f); }

  /// The forward butterfly, which reduces in every fourth stage. From below q,
  /// the first three stages reach 3.12 q. From below 4q, the next four reach
  /// 1.5 q, 2.19 q, 2.97 q and 3.84 q.
  template <class Twist>
  WEFT_INLINE void forward(Word &x, Word &y, unsigned stage,
                           Twist twist) const {
    double u = stage % 4 == 3 ? reduce(x) : x, t = twist(y);
    x = __dadd_rn(u, t);
    y = __dsub_rn(u, t);
  }
  /// The inverse butterfly. From below q, an even stage stays below 2q, and an
  /// odd one returns to below q.
  template <class Twist>
  WEFT_INLINE void inverse(Word &x, Word &y, unsigned stage,
                           Twist twist) const {
    double sum = __dadd_rn(x, y);
    y = twist(__dsub_rn(x, y));
    x = stage % 2 == 1 ? reduce(sum) : sum;
  }

  template <Shape Direction> static constexpr unsigned kInputBound = 1;
  /// The bound after an NTT's last stage: the figures given at `forward` and
  /// `inverse`, rounded up.
  template <Shape Direction, unsigned LogN>
  static constexpr unsigned kOutputBound =
      Direction == Shape::Forward ? 2 + (LogN % 4 + 1) / 2 : 1 + LogN % 2;

private:
  /// Subtracts the nearest multiple of q, for |a / q| < 2^51.
  WEFT_INLINE double reduce(double a) const {
    constexpr double kRounder = 0x1.8p52;
    double quotient = __dsub_rn(__fma_rn(a, qInverse, kRounder), kRounder);
    return __fma_rn(-quotient, q, a);
  }
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_FLOATFIELD_H
