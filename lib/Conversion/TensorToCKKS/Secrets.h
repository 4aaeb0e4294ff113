// Which values of a source program depend on a secret.

#ifndef WEFT_LIB_CONVERSION_TENSORTOCKKS_SECRETS_H
#define WEFT_LIB_CONVERSION_TENSORTOCKKS_SECRETS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Support/LLVM.h"
#include "llvm/ADT/SetVector.h"

namespace weft {

/// Whether `value` is a ciphertext or a tensor of them.
bool holdsCiphertexts(Value value);

/// All arguments and ciphertexts are secret. A loop-carried value is secret in
/// every iteration if it is in any.
class Secrets {
public:
  explicit Secrets(func::FuncOp function);

  bool contains(Value value) const { return values.contains(value); }
  /// Whether `op`, or an operation in it, reads or makes a secret.
  bool involves(Operation *op) const { return operations.contains(op); }

private:
  void markAround(Operation *op);
  void propagate(OpOperand &use);

  llvm::SetVector<Value> values;
  DenseSet<Operation *> operations;
};

} // namespace weft

#endif // WEFT_LIB_CONVERSION_TENSORTOCKKS_SECRETS_H
