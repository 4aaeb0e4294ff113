// Rewriting a function on a copy, so that a failure leaves it as it was.

#ifndef WEFT_SUPPORT_FUNCTIONS_H
#define WEFT_SUPPORT_FUNCTIONS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// Gives `function` the attributes and the body of `copy`.
inline void replaceFunction(func::FuncOp function, func::FuncOp copy) {
  function->setAttrs(copy->getAttrDictionary());
  function.getBody().takeBody(copy.getBody());
}

} // namespace weft

#endif // WEFT_SUPPORT_FUNCTIONS_H
