// The ckks dialect, with its types, attributes and operations.

#ifndef WEFT_DIALECT_CKKS_IR_CKKSOPS_H
#define WEFT_DIALECT_CKKS_IR_CKKSOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "weft/Dialect/CKKS/IR/CKKSInterfaces.h"
#include "weft/Dialect/CKKS/IR/PackingCache.h"
#include "weft/Params/Bootstrap.h"
#include "weft/Params/LevelChain.h"
#include "weft/contract/Dft.h"
#include "weft/contract/Tiles.h"

#include "weft/Dialect/CKKS/IR/CKKSDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "weft/Dialect/CKKS/IR/CKKSAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "weft/Dialect/CKKS/IR/CKKSTypes.h.inc"

#include "weft/Dialect/CKKS/IR/CKKSEnums.h.inc"

#define GET_OP_CLASSES
#include "weft/Dialect/CKKS/IR/CKKSOps.h.inc"

namespace weft::ckks {

/// The number of slots in the largest ring.
constexpr uint32_t kMaxSlots = 1U << 16;

/// The most coefficients that a `ckks.polynomial` may have.
constexpr size_t kMaxCoefficients = 4096;

/// The most squarings that a `ckks.guard` may have.
constexpr unsigned kMaxSquarings = 24;

/// Below this multiplicative depth, a longer modulus is always cheaper than a
/// bootstrap, so the planner tries none unless it must.
constexpr unsigned kLeastDepthToBootstrap = 24;

/// The most bits of precision that a user may ask for. Results are doubles, and
/// some of their 53 bits must be left to measure the error with.
constexpr unsigned kMaxPrecision = 44;

inline CiphertextType getCiphertextType(Value value) {
  return cast<CiphertextType>(value.getType());
}

inline bool isCiphertext(Value value) {
  return isa<CiphertextType>(value.getType());
}

} // namespace weft::ckks

#endif // WEFT_DIALECT_CKKS_IR_CKKSOPS_H
