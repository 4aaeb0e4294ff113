// What he-opt does.

#ifndef WEFT_DRIVER_OPT_H
#define WEFT_DRIVER_OPT_H

#include "weft/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace weft {

/// The main function of a tool that runs Weft's passes, and any others that are
/// registered, on a module.
int runOptTool(int argc, char **argv, StringRef overview);

} // namespace weft

#endif // WEFT_DRIVER_OPT_H
