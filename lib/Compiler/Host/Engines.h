// Gives a program's kernels an engine on this machine, with no C++ compiler.

#ifndef WEFT_LIB_COMPILER_HOST_ENGINES_H
#define WEFT_LIB_COMPILER_HOST_ENGINES_H

#include "Cache.h"
#include "weft/Params/Target.h"
#include "weft/contract/KernelCode.h"
#include "weft/detail/engine/Engine.h"

namespace weft {

/// A CPU's engine interprets the kernels. For a GPU, NVRTC first builds those
/// that the cache lacks. The target must be available. Throws `weft::Error`.
rt::EngineMaker prepareEngine(std::vector<rt::KernelCode> kernels,
                              Target target, rt::Arithmetic arithmetic,
                              unsigned logN, const Cache &cache,
                              const Observer &observer);

} // namespace weft

#endif // WEFT_LIB_COMPILER_HOST_ENGINES_H
