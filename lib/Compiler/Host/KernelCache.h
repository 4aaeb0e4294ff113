// Builds emitted kernels into a shared library, and caches that library under a
// hash of all that it was built from.

#ifndef WEFT_LIB_COMPILER_HOST_KERNELCACHE_H
#define WEFT_LIB_COMPILER_HOST_KERNELCACHE_H

#include "Cache.h"
#include "Subprocess.h"
#include "weft/Target/Emit.h"
#include "weft/detail/engine/Engine.h"

namespace weft {

/// Loads the kernels that `emitKernels` printed, for the life of the process,
/// and builds them first unless the cache has them. `supervisor` may be null.
/// Throws `weft::Error`.
rt::EngineFactory loadKernels(const std::string &source, Target target,
                              const Cache &cache, const Observer &observer,
                              Supervisor *supervisor);

} // namespace weft

#endif // WEFT_LIB_COMPILER_HOST_KERNELCACHE_H
