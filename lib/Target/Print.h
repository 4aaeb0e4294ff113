// Prints the parts of an emitted file that CPU and CUDA code have in common.

#ifndef WEFT_LIB_TARGET_PRINT_H
#define WEFT_LIB_TARGET_PRINT_H

#include "weft/Target/Tables.h"

namespace weft {

/// The arithmetic as C++ names it, such as "Arithmetic::Int32".
std::string getEnumerator(rt::Arithmetic arithmetic);

/// Prints a struct `Kernel<index>`, as weft/contract/Kernel.h describes.
void printKernel(raw_ostream &os, const rns::KernelCode &code, size_t index);

/// Prints the tables as arrays, and a `constexpr Schedule schedule` that names
/// them.
void printSchedule(raw_ostream &os, const rt::ScheduleTables &tables);

/// Prints a function `Signature getSignature()`.
void printSignature(raw_ostream &os, const rt::Signature &signature);

} // namespace weft

#endif // WEFT_LIB_TARGET_PRINT_H
