// The GPU that a new engine will run on, and engines of kernels that NVRTC has
// compiled. This header needs no CUDA.

#ifndef WEFT_DETAIL_CUDA_GPU_H
#define WEFT_DETAIL_CUDA_GPU_H

#include "weft/contract/KernelCode.h"
#include "weft/detail/engine/Engine.h"

#include <string>

namespace weft::detail::cuda {

struct GpuInfo {
  /// Such as 90 for sm_90.
  int capability = 0;
  /// The release of CUDA that the driver supports.
  int driverMajor = 0, driverMinor = 0;
};

struct GpuMemory {
  size_t free = 0;
  size_t total = 0;
};

// Each function here uses the calling thread's current GPU, or else the first.

/// Empty if there is no driver or no GPU. It creates no context.
std::optional<GpuInfo> findGpu();
std::optional<GpuMemory> getGpuMemory();

/// A cubin, with the mangled names of its functions in the order of their
/// members in DeviceCode.h.
struct Cubin {
  std::string image;
  std::vector<std::string> functions;
};

/// The name of a `Geometry` in the cubin of the services.
constexpr const char *kGeometrySymbol = "weftGeometry";

/// `cubins` has one for each kernel, and then the one of the services.
std::unique_ptr<Engine> makeEngineOfCubins(const Image &image,
                                           std::span<const KernelCode> kernels,
                                           std::span<const Cubin> cubins);

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_GPU_H
