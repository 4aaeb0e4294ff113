// Prints a planned rns module as C++ or CUDA.

#ifndef WEFT_TARGET_EMIT_H
#define WEFT_TARGET_EMIT_H

#include "mlir/IR/BuiltinOps.h"
#include "weft/Params/Target.h"
#include "weft/contract/Signature.h"

#include <string>
#include <vector>

namespace weft {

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

/// The arithmetic that the module asks for, or else the target's fastest.
rt::Arithmetic getArithmetic(ModuleOp module, Target target);

} // namespace weft

#endif // WEFT_TARGET_EMIT_H
