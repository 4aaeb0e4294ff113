// The text of the headers that CUDA kernels include, as they were when this
// library was built.

#ifndef WEFT_LIB_COMPILER_HOST_RUNTIMEHEADERS_H
#define WEFT_LIB_COMPILER_HOST_RUNTIMEHEADERS_H

#include "weft/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"

namespace weft {

struct RuntimeHeader {
  /// As `#include` names it, such as "weft/contract/Kernel.h".
  const char *path;
  const char *text;
};

ArrayRef<RuntimeHeader> getRuntimeHeaders();

} // namespace weft

#endif // WEFT_LIB_COMPILER_HOST_RUNTIMEHEADERS_H
