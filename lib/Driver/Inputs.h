// Reads the clear inputs of a program.

#ifndef WEFT_LIB_DRIVER_INPUTS_H
#define WEFT_LIB_DRIVER_INPUTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Support/Slots.h"
#include "weft/detail/Signature.h"

namespace weft {

/// Reads one file for each argument of a source function. An argument without a
/// range gets one that holds its input, and a ciphertext whose input is complex
/// is marked so. Throws `weft::Error`.
SmallVector<Slots> readInputs(func::FuncOp function,
                              ArrayRef<std::string> paths);

/// Throws unless the input is one that the program was compiled for.
void checkInput(const std::string &path, const rt::ValueSpec &spec,
                ArrayRef<Complex> elements);

} // namespace weft

#endif // WEFT_LIB_DRIVER_INPUTS_H
