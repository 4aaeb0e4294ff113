// Chooses the layouts of a function's arguments, and the most slots of a
// ciphertext.

#ifndef WEFT_PACKING_ELEMENTS_CONFIGSEARCH_H
#define WEFT_PACKING_ELEMENTS_CONFIGSEARCH_H

#include "weft/Packing/Elements/TensorWalker.h"

namespace weft::packing {

/// Searches for the configuration that makes the whole program cheapest, by
/// trial runs of the packer. Any argument layout is free, since the client
/// packs in the clear. `logN` is 0 unless the user has fixed the ring.
PackingConfig chooseConfig(func::FuncOp function, Target target, unsigned logN);

struct OperandRanges {
  /// A range stays empty if packing does not reach its operation.
  DenseMap<Operation *, UnmaskedRange> ranges;
  bool isPacked;
};

/// Finds the range of the first operand of each of `ops`, which act on
/// elements.
OperandRanges findOperandRanges(func::FuncOp function,
                                ArrayRef<Operation *> ops);

} // namespace weft::packing

#endif // WEFT_PACKING_ELEMENTS_CONFIGSEARCH_H
