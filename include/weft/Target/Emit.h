// Prints a planned rns module as C++ or CUDA.

#ifndef WEFT_TARGET_EMIT_H
#define WEFT_TARGET_EMIT_H

#include "mlir/IR/BuiltinOps.h"
#include "weft/Params/Target.h"
#include "weft/contract/Signature.h"

#include <string>
#include <vector>

namespace weft {

struct Tables;

struct EmittedProgram {
  std::string source;
  /// Declares `weft::Program <name>Program()`.
  std::string header;
  rt::Signature signature;
  std::vector<double> weights;
};

/// Emits a module that `--rns-plan-memory` has planned. The program's symbols
/// are named after `name`, or after the function if `name` is empty.
FailureOr<EmittedProgram> emitProgram(ModuleOp module, Target target,
                                      StringRef name);

/// The C function in the source of `emitKernels`. It takes nothing, and returns
/// an `rt::EngineFactory`.
constexpr const char *kKernelsSymbol = "weftKernels";

/// Emits only the kernels of the module's `tables`, for a caller that gives the
/// runtime the schedule as data. Programs with the same kernels, ring degree
/// and arithmetic get the same source.
FailureOr<std::string> emitKernels(ModuleOp module, Target target,
                                   const Tables &tables);

/// The arithmetic that the module asks for, or else the target's fastest.
rt::Arithmetic getArithmetic(ModuleOp module, Target target);

} // namespace weft

#endif // WEFT_TARGET_EMIT_H
