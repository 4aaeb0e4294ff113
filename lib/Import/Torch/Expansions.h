// Rewrites the operations of `tm_tensor`. They have no verifier here, so each
// of these functions checks its operation, and fails with a diagnostic.

#ifndef WEFT_LIB_IMPORT_TORCH_EXPANSIONS_H
#define WEFT_LIB_IMPORT_TORCH_EXPANSIONS_H

#include "mlir/IR/Operation.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// Writes a scan as a loop nest with two outputs: each running value, and the
/// last one.
LogicalResult expandScan(Operation *scan);

/// Writes a scatter as a loop over its updates. If its indices depend on an
/// argument, each update is compared with every position instead.
LogicalResult expandScatter(Operation *scatter);

/// These write `he.sort` and `he.argsort`.
LogicalResult expandSort(Operation *sort);
LogicalResult expandTopK(Operation *topK);

/// The region of `op`, if it is one block with this many arguments that yields
/// one value. Otherwise null.
inline Block *getBody(Operation *op, unsigned arguments) {
  if (op->getNumRegions() != 1 || !op->getRegion(0).hasOneBlock())
    return nullptr;
  Block &body = op->getRegion(0).front();
  return body.getNumArguments() == arguments && !body.empty() &&
                 body.back().getNumOperands() == 1
             ? &body
             : nullptr;
}

inline bool isStaticTensor(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.hasStaticShape();
}

} // namespace weft

#endif // WEFT_LIB_IMPORT_TORCH_EXPANSIONS_H
