// What this machine can run, and how it builds emitted code.

#ifndef WEFT_LIB_COMPILER_HOST_HOST_H
#define WEFT_LIB_COMPILER_HOST_HOST_H

#include "weft/Params/Target.h"

#include <string>
#include <vector>

namespace weft {

/// Throws `weft::Error` unless the target can run here, with the arithmetic
/// that was asked for by name, if any.
void checkAvailable(Target target, llvm::StringRef arithmetic);

/// The fastest target that can run here.
Target getFastestTarget();

struct GpuMemory {
  size_t free = 0;
  size_t total = 0;
};

/// The memory of the first GPU, which the cuda target uses. Empty if there is
/// no GPU or no driver.
std::optional<GpuMemory> getGpuMemory();

/// Whether this CPU lacks AVX-512 IFMA, so that the avx512 target uses fp64.
bool lacksIfma();

/// A compiler's path and its flags, to build a shared library from the source
/// of an available target.
std::vector<std::string> getCompileCommand(Target target);

/// Text that changes whenever the program or library at `path` is built again.
std::string describeBuild(const std::string &path);
/// The same for the file that holds this code. Empty if that cannot be found.
std::optional<std::string> describeOwnBuild();

} // namespace weft

#endif // WEFT_LIB_COMPILER_HOST_HOST_H
