// The ciphertexts of a function of one block.

#ifndef WEFT_ANALYSIS_CIPHERTEXTS_H
#define WEFT_ANALYSIS_CIPHERTEXTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"

namespace weft::ckks {

/// In the order of their definitions.
inline SmallVector<Value> getCiphertexts(func::FuncOp function) {
  SmallVector<Value> values;
  llvm::copy_if(function.getArguments(), std::back_inserter(values),
                isCiphertext);
  for (Operation &op : function.front())
    llvm::copy_if(op.getResults(), std::back_inserter(values), isCiphertext);
  return values;
}

inline uint32_t getMostSlots(func::FuncOp function) {
  uint32_t most = 1;
  for (Value value : getCiphertexts(function))
    most = std::max(most, getCiphertextType(value).getSlots());
  return most;
}

} // namespace weft::ckks

#endif // WEFT_ANALYSIS_CIPHERTEXTS_H
