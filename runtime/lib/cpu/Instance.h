// One prebuilt engine, for each instruction set and arithmetic.

#ifndef WEFT_RUNTIME_LIB_CPU_INSTANCE_H
#define WEFT_RUNTIME_LIB_CPU_INSTANCE_H

#include "Routine.h"
#include "weft/detail/cpu/Prebuilt.h"

namespace weft::detail::cpu {

/// Instance.cpp defines this, with the flags of `Target`.
template <Isa Target, Arithmetic Kind>
std::unique_ptr<Engine> makeInstance(const Image &image,
                                     std::span<const KernelCode> kernels,
                                     std::span<const Routines> routines);

} // namespace weft::detail::cpu

#endif // WEFT_RUNTIME_LIB_CPU_INSTANCE_H
