// Turns the integers that depend on an argument into real numbers, on which
// CKKS computes. An `he.resolution` of 1 keeps their comparisons exact, and
// decryption rounds a result.

#ifndef WEFT_LIB_IMPORT_INTEGERS_INTEGERS_H
#define WEFT_LIB_IMPORT_INTEGERS_INTEGERS_H

#include "IntegerRanges.h"

namespace weft {

/// Gives integer arguments their resolution, and integer results their
/// rounding.
void describeIntegerPorts(func::FuncOp function);

/// Refuses an integer that could wrap around, an index that could be out of
/// bounds, and an operation that real numbers cannot do. The arguments must
/// have their ranges.
LogicalResult lowerIntegers(func::FuncOp function);

/// Gives an argument that has no range, and whose elements index a tensor, the
/// range of the valid indices. Samples would miss a vocabulary's rare tokens.
void boundIndexArguments(func::FuncOp function);

/// Rewrites each `tensor.extract` whose index depends on an argument, as a sum
/// over all positions of which a comparison picks one.
LogicalResult expandGathers(func::FuncOp function);

} // namespace weft

#endif // WEFT_LIB_IMPORT_INTEGERS_INTEGERS_H
