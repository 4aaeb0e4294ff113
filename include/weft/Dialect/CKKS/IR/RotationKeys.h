// Which rotation key a `ckks.rotate` uses.

#ifndef WEFT_DIALECT_CKKS_IR_ROTATIONKEYS_H
#define WEFT_DIALECT_CKKS_IR_ROTATIONKEYS_H

#include "weft/Dialect/CKKS/IR/CKKSOps.h"

namespace weft::ckks {

/// The amount by which the whole ring's slots are rotated, modulo the most
/// slots of any ring. A short ciphertext repeats across the ring, so many
/// amounts would do. This is the one nearest to zero: a rotation by 7 of 8
/// slots and one by 15 of 16 are both by -1, and share a key.
inline uint32_t getRingSteps(RotateOp op) {
  uint32_t slots = op.getType().getSlots();
  return op.getSteps() + (op.getSteps() > slots / 2 ? kMaxSlots - slots : 0);
}

} // namespace weft::ckks

#endif // WEFT_DIALECT_CKKS_IR_ROTATIONKEYS_H
