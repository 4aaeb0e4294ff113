// Chooses the cheapest circuit that approximates a function within an error.

#ifndef WEFT_LIB_APPROXIMATION_FITTING_FIT_H
#define WEFT_LIB_APPROXIMATION_FITTING_FIT_H

#include "Circuit.h"
#include "SampledFunction.h"

namespace weft::approx {

/// A circuit that approximates a function, with its measured error.
struct Approximant {
  Circuit circuit;
  /// Points of the domain that are dense enough to show the circuit's extremes.
  Points grid;
  /// The range of the circuit's values on `grid`.
  Interval image;
  /// The largest error outside the gaps, in units of the function's
  /// `getErrorScale`.
  double error = 0;
  /// An interval around each jump, in which the circuit passes from one side's
  /// value to the other's, and so is wrong.
  SmallVector<Interval, 1> gaps;
  /// A limit on the operand's noise, besides those that the gaps and the
  /// domain's ends set.
  double bearableNoise = INFINITY;

  Interval getDomain() const {
    auto [low, high] = std::ranges::minmax(grid);
    return {low, high};
  }
};

/// The unit of a function's approximation errors: the width of its image. For a
/// negative power, such as 1 / x, the unit is the value itself, since a small
/// relative error is cheap to reach there.
Tolerance getErrorScale(const SampledFunction &sampled);

/// How operands are kept out of the gap around a jump.
enum class GapRule {
  /// They are not: an operand in the gap gives a wrong result.
  Unchecked,
  /// The circuit has a `TieTest` for each jump, which a guard checks.
  Tested,
  /// Operands are points of a lattice, and jumps are halfway between them.
  Lattice,
  /// They are not, but a guard checks a bound on the error that they cause.
  Bounded,
};

struct FitRequest {
  /// The largest error allowed, in units of the function's `getErrorScale`.
  double error;
  /// How far from a jump the circuit may be wrong, as a fraction of the
  /// domain's width.
  double gap;
  /// Whether the circuit's values must stay within the function's image.
  bool isConfined;
  GapRule gapRule = GapRule::Unchecked;
  /// Whether the tie test must cover all of `gap`, because operands have errors
  /// of that order. Otherwise the circuit may use a narrower gap.
  bool needsWholeGap = false;
};

/// The cheapest approximant that meets `request`, or none if the error is out
/// of reach. Any other problem, such as too many jumps, is an `llvm::Error`.
llvm::Expected<std::optional<Approximant>> fit(const SampledFunction &sampled,
                                               FitRequest request);

/// Fits one polynomial of the given degree, however large its error. Here
/// `Approximant::error` is absolute, and not in units of `getErrorScale`.
Approximant fitPolynomial(const SampledFunction &sampled, unsigned degree);
/// Likewise for a polynomial that is given.
Approximant assessPolynomial(const SampledFunction &sampled,
                             ChebyshevSeries series);

} // namespace weft::approx

#endif // WEFT_LIB_APPROXIMATION_FITTING_FIT_H
