// Prints each kernel as a CUDA source of its own, for NVRTC.

#ifndef WEFT_TARGET_DEVICESOURCE_H
#define WEFT_TARGET_DEVICESOURCE_H

#include "weft/Support/LLVM.h"
#include "weft/contract/KernelCode.h"
#include "llvm/ADT/ArrayRef.h"

#include <string>

namespace weft {

struct DeviceSource {
  std::string text;
  /// Expressions that name the `__global__` functions to instantiate.
  std::vector<std::string> functions;
};

/// The sources of the cubins that `rt::cuda::makeEngineOfCubins` takes.
std::vector<DeviceSource> emitDeviceSources(ArrayRef<rt::KernelCode> kernels,
                                            rt::Arithmetic arithmetic,
                                            unsigned logN);

} // namespace weft

#endif // WEFT_TARGET_DEVICESOURCE_H
