// Chooses where bootstraps cut a program that is deeper than its levels.
//
// The steps of one multiplicative depth form a layer. A cut goes through one
// layer, and the values that cross it are bootstrapped. The steps between two
// cuts form a section. Here * is a product, and a section may use 2 levels:
//
//     depth   0     1       2       :       3     4
//                                   :
//               +-- * ----- * --+   :   +-- * --- *
//             x-+-- * ----- * --+-sum---+-- * --- *
//               +-- * ----- * --+   :   +-- * --- *
//                                   :
//                 section 0        cut    section 1
//
// The products at depth 2 and their sum are in the same layer. Cutting after
// the sum takes one bootstrap, and cutting before it would take three. So a
// minimum cut first finds the cheapest place in each layer, and dynamic
// programming then picks the layers to cut.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BOOTSTRAPPLACEMENT_CUTS_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BOOTSTRAPPLACEMENT_CUTS_H

#include "weft/Analysis/Trace.h"

namespace weft::ckks {

/// The section of each step, counted from 0. A section consumes at most
/// `levels` levels, and the cuts are those with the least total `price`, which
/// is the cost of bootstrapping one step's value. `depths` has the
/// multiplicative depth of each step, as if no bootstrap were placed.
///
/// A section ends at the lowest level, so a step is cheaper the later it comes
/// in its section. `pricePerLevel` is what it costs for each level above that.
std::vector<uint32_t>
findSections(const Trace &trace, ArrayRef<uint32_t> depths, unsigned levels,
             function_ref<int64_t(Trace::Id)> price,
             function_ref<double(Trace::Id)> pricePerLevel);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_BOOTSTRAPPLACEMENT_CUTS_H
