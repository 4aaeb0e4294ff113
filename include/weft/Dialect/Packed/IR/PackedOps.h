// The packed dialect, with its type, attribute and operations.

#ifndef WEFT_DIALECT_PACKED_IR_PACKEDOPS_H
#define WEFT_DIALECT_PACKED_IR_PACKEDOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "weft/Dialect/Packed/IR/MixedRadixLayout.h"

#include "weft/Dialect/Packed/IR/PackedDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "weft/Dialect/Packed/IR/PackedAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "weft/Dialect/Packed/IR/PackedTypes.h.inc"

#define GET_OP_CLASSES
#include "weft/Dialect/Packed/IR/PackedOps.h.inc"

namespace weft::packed {

/// The most slots that all the ciphertexts of one tensor may have together.
constexpr int64_t kMaxPositions = int64_t{1} << 28;

/// Where and why a program cannot be packed a layer at a time. That is no fault
/// of the program: the element engine may still pack it.
struct NotALayer {
  Location loc;
  std::string reason;
};

inline TensorType getTensorType(Value value) {
  return cast<TensorType>(value.getType());
}

inline bool isPacked(Value value) { return isa<TensorType>(value.getType()); }

/// Fails, with a diagnostic, unless the function is one block of constants and
/// packed operations, which takes and returns packed tensors.
LogicalResult checkPackedFunction(func::FuncOp function);

} // namespace weft::packed

#endif // WEFT_DIALECT_PACKED_IR_PACKEDOPS_H
