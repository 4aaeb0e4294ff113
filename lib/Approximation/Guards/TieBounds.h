// Lets a guard pass the ties that do not change a result.
//
// A decision tree multiplies the outcomes of the comparisons on each path, so a
// tie does no harm if another factor is zero. Instead of testing each
// comparison, the server computes a bound on the error of each result, and the
// guard tests that:
//
//   Value                       Bound on its error
//   s, a comparison's outcome   4 s (1 - s)
//   a + b or a - b              e(a) + e(b)
//   a times a plaintext p       e(a) |p|
//   a b, where a, b >= 0        e(a) (b + e(b)) + a e(b)
//
// Here s, a and b are the computed values, not the true ones.

#ifndef WEFT_LIB_APPROXIMATION_GUARDS_TIEBOUNDS_H
#define WEFT_LIB_APPROXIMATION_GUARDS_TIEBOUNDS_H

#include "Approximation/ErrorBudget.h"
#include "Guards.h"

namespace weft::approx {

/// Whether the site's function has one jump, and is constant on both sides.
bool isComparison(const MapSite &site);

/// Whether the table above covers the function, and would pass any tie. Every
/// map must be a comparison, and some product must depend on them in both
/// factors. The function must have samples, to show how large the bounds get.
bool canBoundTies(func::FuncOp function, const ckks::Trace &trace);

/// Writes the bounds, and adds a term for each to `guards`. Returns
/// approximants with which the bounds pass unless a tie changes a result.
FailureOr<ErrorAllocation> boundTies(func::FuncOp function,
                                     const ErrorBudget &budget,
                                     unsigned precision, GuardBuilder &guards);

} // namespace weft::approx

#endif // WEFT_LIB_APPROXIMATION_GUARDS_TIEBOUNDS_H
