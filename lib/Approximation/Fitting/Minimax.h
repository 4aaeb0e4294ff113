// Near-minimax polynomials in the Chebyshev basis.

#ifndef WEFT_LIB_APPROXIMATION_FITTING_MINIMAX_H
#define WEFT_LIB_APPROXIMATION_FITTING_MINIMAX_H

#include "weft/Analysis/Intervals.h"

namespace weft::approx {

using Points = std::vector<double>;
using RealFn = function_ref<double(double)>;

/// A polynomial in the Chebyshev basis of the interval `on`, as
/// `ckks.polynomial` holds it.
struct ChebyshevSeries {
  Interval on;
  Points coefficients;

  /// The Chebyshev expansion of `f` up to `degree`, by Gauss-Chebyshev
  /// quadrature on `count` nodes.
  static ChebyshevSeries expand(RealFn f, Interval on, unsigned degree,
                                unsigned count);
  /// The polynomial of this degree that equals `f` at the Chebyshev nodes.
  static ChebyshevSeries interpolate(RealFn f, Interval on, unsigned degree);

  unsigned getDegree() const { return coefficients.size() - 1; }
  Points operator()(ArrayRef<double> xs) const;
  double operator()(double x) const { return (*this)(ArrayRef(x)).front(); }
};

/// The error that a value may have: `size` itself, or, if there is an `origin`,
/// `size` times the value's distance from the origin.
struct Tolerance {
  double size = 1;
  std::optional<double> origin = std::nullopt;

  double at(double y) const {
    return origin ? size * std::abs(y - *origin) : size;
  }
  Tolerance operator*(double factor) const { return {size * factor, origin}; }
};

struct FitProblem {
  RealFn f;
  Interval on;
  Tolerance tolerance;
  /// Extra points at which to measure the error, where `f` has features that a
  /// grid could miss.
  ArrayRef<double> probes = {};
  /// If false, the Remez exchange is skipped. Across a jump no polynomial has a
  /// smaller maximum error than a constant, so minimax would be useless.
  bool isContinuous = true;
};

struct ChebyshevFit {
  ChebyshevSeries series;
  /// The largest error, as a multiple of the problem's tolerance.
  double error;
};

/// The near-minimax polynomial of at most this degree, whatever its error.
ChebyshevFit fitDegree(const FitProblem &problem, unsigned degree);

/// A polynomial within the tolerance, of the least degree (to within 1/64 of
/// that degree). None if `maxDegree` is not enough.
std::optional<ChebyshevSeries> fitWithin(const FitProblem &problem,
                                         unsigned maxDegree);

/// The `count` + 1 extrema of the Chebyshev polynomial T_count, mapped onto
/// `on`, in ascending order.
Points getChebyshevGrid(Interval on, unsigned count);

} // namespace weft::approx

#endif // WEFT_LIB_APPROXIMATION_FITTING_MINIMAX_H
