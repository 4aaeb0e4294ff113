// Makes MLIR's names, and the runtime's internals, available to the compiler.

#ifndef WEFT_SUPPORT_LLVM_H
#define WEFT_SUPPORT_LLVM_H

#include "mlir/Support/LLVM.h"

namespace weft {

using namespace mlir;

namespace detail {} // namespace detail
/// A name for `weft::detail` that the dialects' own `detail` does not hide.
namespace rt = ::weft::detail;

} // namespace weft

#endif // WEFT_SUPPORT_LLVM_H
