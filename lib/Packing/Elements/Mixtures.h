// Bounds a mixture of two values by a secret weight c, as in a gate or a
// select: m + c (x - m), or (1 - c) m + c x. Either is linear in c, so it has
// its extremes where c is at an end of its interval. For c in [0, 1], those are
// the extremes of m and of x.

#ifndef WEFT_LIB_PACKING_ELEMENTS_MIXTURES_H
#define WEFT_LIB_PACKING_ELEMENTS_MIXTURES_H

#include "weft/Packing/Elements/Graph.h"

namespace weft::packing {

/// The interval of `sums`, if each is such a mixture, and that is narrower than
/// plain intervals are.
std::optional<Interval> boundMixtures(Graph &graph, ArrayRef<Scalar> sums);

} // namespace weft::packing

#endif // WEFT_LIB_PACKING_ELEMENTS_MIXTURES_H
