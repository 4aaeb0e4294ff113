// Adds a function's guards: encrypted sums that stay small as long as its
// promises hold and no comparison is a tie.
//
// For a slot that should lie in a range, let u map that range onto [-1, 1]. A
// Chebyshev polynomial T of high degree stays within [-1, 1] there, and grows
// steeply outside. So the sum of T(u)^2 over all such slots is at most their
// number, unless one of them is outside its range. The client decrypts that
// sum.

#ifndef WEFT_LIB_APPROXIMATION_GUARDS_GUARDS_H
#define WEFT_LIB_APPROXIMATION_GUARDS_GUARDS_H

#include "Approximation/Fitting/Circuit.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/Ports.h"

namespace weft::approx {

/// How sharply one ciphertext's term must respond to trip a guard that sums
/// `terms` terms. Each squaring doubles the degree of the term, and consumes a
/// level.
struct GuardSharpness {
  /// The number of terms in the guard, counting each iteration of a loop.
  uint64_t terms;
  uint32_t slots;

  /// How far beyond the range one slot must be to trip the guard by itself, as
  /// a fraction of half the range's width.
  double getExcess(unsigned squarings) const;
  /// How far beyond the range one slot may be without tripping the guard, while
  /// all other slots add their average. A fraction of half the range's width.
  double getHarmlessExcess(unsigned squarings) const;
  /// The fewest squarings for which `getExcess` is at most `excess`, capped at
  /// `kMaxSquarings`.
  unsigned countSquarings(double excess) const;
};

/// Collects all terms before it writes any, since the squarings of a tie's term
/// depend on the number of terms.
class GuardBuilder {
public:
  /// Adds a term that checks that the `used` slots of `x` are in `range`. The
  /// other slots must be zero, unless `isMasked` asks for them to be cleared.
  void addRange(Value x, Interval range, unsigned squarings,
                ArrayRef<bool> used, bool isMasked);
  /// Saves a squaring in the term of `x`, if it has one, by starting from the
  /// T_2(`operand`) that a polynomial on the interval `on` computes anyway.
  /// `operand` equals `x`, except that its unused slots hold `rest` instead of
  /// zero.
  void shareSquare(Value x, Value operand, Interval on, double rest);
  void addTie(Value x, const TieTest &test);
  /// Adds a term that passes a bound `x` on the error from ties up to
  /// `passes`, and trips before it reaches `fails`.
  void addErrorBound(Value x, double passes, double fails);

  /// Writes a `ckks.guard` after each term's value, carries the sums through
  /// the loops, and returns them as extra results of the function.
  void write(func::FuncOp function);

private:
  struct Term {
    Value x;
    Interval range;
    SmallVector<bool, 0> used;
    bool isMasked = false;
    unsigned squarings = 0;
    /// For the term of a tie, how far beyond `range` it must trip, as a
    /// fraction of half the range's width.
    double excess = 0;
  };

  static void write(func::FuncOp function, ckks::Guard::Kind kind,
                    ArrayRef<Term> terms);

  std::vector<Term> ranges;
  std::vector<Term> ties;
};

} // namespace weft::approx

#endif // WEFT_LIB_APPROXIMATION_GUARDS_GUARDS_H
