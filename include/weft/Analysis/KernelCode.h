// Splits a kernel into its code and the operands that it runs on.

#ifndef WEFT_ANALYSIS_KERNELCODE_H
#define WEFT_ANALYSIS_KERNELCODE_H

#include "weft/Dialect/RNS/IR/RNSOps.h"
#include "weft/contract/KernelCode.h"
#include "weft/contract/Schedule.h"

namespace weft::rns {

using rt::Instruction;
using rt::KernelCode;

struct KernelOperand {
  rt::Access access = rt::Access::Direct;
  /// The input or result of the `rns.kernel` that this operand stands for.
  /// There are several for the factors of a dot or the summands of a carry, and
  /// none for a scalar or for the NTT's scratch limbs.
  SmallVector<Value, 1> values;
  Attribute scalar;
  uint32_t galois = 0;
};

/// An `rns.kernel` as its code, and the operands that this code runs on.
struct KernelCall {
  KernelCode code;
  SmallVector<KernelOperand> operands;
  /// A result of the kernel whose limbs the NTT may use as scratch space, or
  /// null.
  OpResult scratch;

  explicit KernelCall(KernelOp kernel);

  bool hasTransform() const {
    return code.shape == rt::Shape::Forward || code.shape == rt::Shape::Inverse;
  }
};

} // namespace weft::rns

#endif // WEFT_ANALYSIS_KERNELCODE_H
