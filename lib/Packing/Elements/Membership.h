// Finds the elements that a maximum, a minimum or a sorted value was taken
// from.

#ifndef WEFT_LIB_PACKING_ELEMENTS_MEMBERSHIP_H
#define WEFT_LIB_PACKING_ELEMENTS_MEMBERSHIP_H

#include "weft/Packing/Elements/Arithmetic.h"

namespace weft::packing {

/// Two tensors, such as `x` and `max(x)`. Each element of one, the *whole*, is
/// the key at some place of a sorted row. The other's element, the *part*, is a
/// key of that row. For a maximum or a descending sort, the keys are negated.
struct Membership {
  static std::optional<Membership> match(Graph &graph, const Tensor &lhs,
                                         const Tensor &rhs);

  std::vector<Scalars> rows = {};
  int64_t place = 0;
  /// For each element, its row and the index of its part there.
  std::vector<std::pair<size_t, size_t>> members = {};
  /// Whether the left tensor exceeds the right one where the part's key comes
  /// after that place.
  bool isLeftGreaterAfter = false;
};

/// Whether each element of `lhs` is a maximum, and that of `rhs` a minimum of
/// one of the same elements.
bool isSpread(Graph &graph, const Tensor &lhs, const Tensor &rhs);

} // namespace weft::packing

#endif // WEFT_LIB_PACKING_ELEMENTS_MEMBERSHIP_H
