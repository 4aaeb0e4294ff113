// Computes a value of a `linalg` body again, in a loop nest of its own.

#ifndef WEFT_LIB_IMPORT_INTEGERS_BODYSLICE_H
#define WEFT_LIB_IMPORT_INTEGERS_BODYSLICE_H

#include "Import/Nests.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallBitVector.h"

namespace weft {

/// The work of a `linalg` body that one of its values needs, and nothing if the
/// value comes from outside, or `parent` is null.
class BodySlice {
public:
  BodySlice(linalg::LinalgOp parent, Value root);

  bool readsOutput() const { return hasOutput; }
  /// The parent's loops on which the value depends, and their trip counts.
  SmallVector<unsigned> getLoops() const {
    return llvm::to_vector(usedLoops.set_bits());
  }
  SmallVector<int64_t> getShape();

  /// What a nest of `count` loops must read, if its first ones are `loops` of
  /// the parent's.
  SmallVector<NestInput> getInputs(ArrayRef<unsigned> loops, unsigned count);
  /// Computes the value again in such a nest, from the elements of its inputs.
  Value clone(ImplicitLocOpBuilder &b, ArrayRef<unsigned> loops,
              ValueRange scalars) const;

private:
  void collect(Value value);

  linalg::LinalgOp parent;
  Value root;
  DenseSet<Value> seen;
  SmallVector<BlockArgument> arguments;
  /// Each comes after those that it reads.
  SetVector<Operation *> operations;
  llvm::SmallBitVector usedLoops;
  bool hasOutput = false;
};

} // namespace weft

#endif // WEFT_LIB_IMPORT_INTEGERS_BODYSLICE_H
