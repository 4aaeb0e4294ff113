// What a function with levels will cost once it is lowered.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_WORKLOAD_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_WORKLOAD_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Analysis/Cost.h"
#include "weft/Params/LevelChain.h"

namespace weft::ckks {

/// Expects that rotations of one value will share their ModUp.
Workload getWorkload(func::FuncOp function, const LevelChain &chain);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_WORKLOAD_H
