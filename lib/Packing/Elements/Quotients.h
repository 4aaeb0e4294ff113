// Bounds a value that is divided by a total that it is part of, as in x /
// sum(x), x / norm(x) or a layer norm.
//
// If s is a sum of terms that are not negative, and one of them is k x^2, then
// |x| is at most sqrt(s / k). So |x f(s)| is at most the largest value of
// sqrt(s / k) |f(s)|, which is 1 for x / norm(x). Intervals would multiply the
// largest x by the largest f(s).

#ifndef WEFT_LIB_PACKING_ELEMENTS_QUOTIENTS_H
#define WEFT_LIB_PACKING_ELEMENTS_QUOTIENTS_H

#include "weft/Packing/Elements/Graph.h"

namespace weft::packing {

/// A bound on the magnitude of each product of two secrets among `factors`, if
/// all of them are such quotients.
std::optional<double> boundQuotients(Graph &graph, ArrayRef<Scalars> factors);

} // namespace weft::packing

#endif // WEFT_LIB_PACKING_ELEMENTS_QUOTIENTS_H
