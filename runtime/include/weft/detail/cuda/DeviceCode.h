// A program's kernels on a GPU, as the host's engine takes them. nvcc or NVRTC
// builds them. This header needs no CUDA.

#ifndef WEFT_DETAIL_CUDA_DEVICECODE_H
#define WEFT_DETAIL_CUDA_DEVICECODE_H

#include "weft/detail/cuda/Layout.h"
#include "weft/detail/engine/Engine.h"
#include "weft/detail/engine/Recorder.h"

#include <array>

namespace weft::detail::cuda {

/// What a kernel does with the limbs of one operand.
enum class Role : uint8_t { None, Read, Write, Terms, Sources };

WEFT_ANYWHERE Role getRole(Use use) {
  return use.writes                         ? Role::Write
         : use.access == Access::Terms      ? Role::Terms
         : use.access == Access::Conversion ? Role::Sources
                                            : Role::Read;
}

/// A `__global__` function in a context: the driver's `CUfunction`.
using Function = struct OpaqueFunction *;

struct DeviceKernel {
  Shape shape = Shape::Pointwise;
  /// What the kernel's own functions do with each operand. The engine adds what
  /// the shape implies, such as the use of a scratch limb.
  std::vector<Role> operands;
  /// The function for its shape. An NTT has `tileKernel` and `outerKernel`.
  std::array<Function, 2> functions{};
};

struct DeviceCode {
  Geometry geometry{};
  /// The functions of Services.h.
  Function encode{}, decode{}, scatter{}, gather{}, clock{};
  std::vector<DeviceKernel> kernels;
  /// If not null, it keeps the functions loaded.
  std::shared_ptr<const void> owner{};
};

/// Makes an engine in the context that the code was loaded in, which must be
/// current. It stays there, whichever thread calls it.
std::unique_ptr<Engine> makeGraphEngine(const Image &image, DeviceCode code);

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_DEVICECODE_H
