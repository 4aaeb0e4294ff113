// Interval arithmetic on real and complex numbers, and on formulas.

#ifndef WEFT_ANALYSIS_INTERVALS_H
#define WEFT_ANALYSIS_INTERVALS_H

#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/contract/Formula.h"

#include <algorithm>
#include <cmath>

namespace weft {

/// A closed interval of real numbers. Its ends are NaN for a value that may be
/// undefined, such as the logarithm of a number that may be negative.
struct Interval {
  double low = 0;
  double high = 0;

  /// The interval without any number, from which a hull starts.
  static Interval getEmpty() { return {INFINITY, -INFINITY}; }

  Interval operator+(Interval o) const { return {low + o.low, high + o.high}; }
  Interval operator-(Interval o) const { return {low - o.high, high - o.low}; }
  Interval operator*(Interval o) const {
    auto [least, most] =
        std::minmax({low * o.low, low * o.high, high * o.low, high * o.high});
    return {least, most};
  }
  Interval operator*(double factor) const {
    double a = low * factor;
    double b = high * factor;
    return {std::min(a, b), std::max(a, b)};
  }
  Interval square() const {
    double nearest = std::clamp(0.0, low, high);
    return {nearest * nearest, bound() * bound()};
  }
  Interval clamp(Range range) const {
    return {std::clamp(low, range.low, range.high),
            std::clamp(high, range.low, range.high)};
  }
  Interval hull(Interval o) const {
    return {std::min(low, o.low), std::max(high, o.high)};
  }
  double bound() const { return std::max(-low, high); }
  double width() const { return high - low; }
  bool contains(double x) const { return low <= x && x <= high; }
  bool isDefined() const { return low <= high; }
  bool isFinite() const { return std::isfinite(low) && std::isfinite(high); }
};

/// A rectangle of complex numbers.
struct Box {
  Interval real;
  Interval imag;

  Box(Interval real, Interval imag) : real(real), imag(imag) {}
  explicit Box(Complex z = 0)
      : real{z.real(), z.real()}, imag{z.imag(), z.imag()} {}

  bool isReal() const { return imag.low == 0 && imag.high == 0; }
  Box operator+(const Box &o) const { return {real + o.real, imag + o.imag}; }
  Box operator-(const Box &o) const { return {real - o.real, imag - o.imag}; }
  Box operator*(const Box &o) const {
    if (isReal() && o.isReal())
      return {real * o.real, {}};
    return {real * o.real - imag * o.imag, real * o.imag + imag * o.real};
  }
  Box operator*(double factor) const { return {real * factor, imag * factor}; }
  Box square() const {
    return {real.square() - imag.square(), real * imag + real * imag};
  }
  Box conjugate() const { return {real, Interval() - imag}; }
};

/// The interval of every step of `formula`, given those of its inputs. A step's
/// interval is undefined if an operand's is, or if an operand may leave the
/// function's domain, as a divisor that may be zero does. An end is infinite
/// where the value may overflow.
std::vector<Interval> getIntervals(const rt::Formula &formula,
                                   ArrayRef<Interval> inputs);

} // namespace weft

#endif // WEFT_ANALYSIS_INTERVALS_H
