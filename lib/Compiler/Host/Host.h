// What this machine can run.

#ifndef WEFT_LIB_COMPILER_HOST_HOST_H
#define WEFT_LIB_COMPILER_HOST_HOST_H

#include "mlir/IR/BuiltinOps.h"
#include "weft/Params/Target.h"
#include "weft/detail/cpu/Prebuilt.h"

#include <string>

namespace weft {

/// Throws `weft::Error` unless the target can run here, with the arithmetic
/// that was asked for by name, if any.
void checkAvailable(Target target, llvm::StringRef arithmetic);

/// The fastest target that can run here.
Target getFastestTarget();

/// The arithmetic of the module's kernels when they run here on `target`.
rt::Arithmetic getArithmeticHere(ModuleOp module, Target target);

/// The instruction set of a target that runs on a CPU's engine.
rt::cpu::Isa getIsa(Target target);

/// Text that changes whenever the file that holds this code is built again.
/// Empty if that file cannot be found.
std::optional<std::string> describeOwnBuild();

} // namespace weft

#endif // WEFT_LIB_COMPILER_HOST_HOST_H
