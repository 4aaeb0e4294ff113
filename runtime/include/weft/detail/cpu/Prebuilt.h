// The CPU engines that run any kernels with no C++ compiler. They are in the
// library WeftPrebuilt.

#ifndef WEFT_DETAIL_CPU_PREBUILT_H
#define WEFT_DETAIL_CPU_PREBUILT_H

#include "weft/contract/KernelCode.h"
#include "weft/detail/cpu/Isa.h"
#include "weft/detail/engine/Engine.h"

namespace weft::detail::cpu {

/// Whether this processor has the instructions.
bool isAvailable(Isa isa);
bool hasIfma();

/// Makes the fastest engine of this arithmetic that needs no more than `isa`,
/// which must be available. Without IFMA instructions, that one is emulated.
std::unique_ptr<Engine> makePrebuiltEngine(const Image &image, Isa isa,
                                           Arithmetic arithmetic,
                                           std::span<const KernelCode> kernels);

} // namespace weft::detail::cpu

#endif // WEFT_DETAIL_CPU_PREBUILT_H
