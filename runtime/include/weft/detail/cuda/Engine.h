// The CUDA back end for kernels that nvcc builds. Emitted code includes this
// header alone. The engine itself is in the runtime's library.

#ifndef WEFT_DETAIL_CUDA_ENGINE_H
#define WEFT_DETAIL_CUDA_ENGINE_H

#include "weft/Error.h"
#include "weft/detail/cuda/DeviceCode.h"
#include "weft/detail/cuda/Kernels.h"

#include <cuda_runtime.h>

#include <algorithm>
#include <string>

// The engine's graphs have edge data, which came with CUDA 12.3.
#if CUDART_VERSION < 12030
#error "Weft needs CUDA 12.3 or later"
#endif

namespace weft::detail::cuda {

/// `action` completes the sentence "CUDA could not ...".
inline void check(cudaError_t status, const char *action) {
  if (status == cudaSuccess)
    return;
  // Clear the error, or a later call would report it as its own.
  cudaGetLastError();
  throw Error(std::string("CUDA could not ") + action + ": " +
              cudaGetErrorString(status));
}

/// Notes the role of each of a kernel's first `count` operands.
struct RoleSink {
  WEFT_INLINE void note(Use use) const {
    if (use.operand < count)
      roles[use.operand] = getRole(use);
  }

  Role *roles;
  unsigned count;
};

template <class Kernel> WEFT_INLINE void examine(Recorder<RoleSink> &limb) {
  if constexpr (Kernel::shape == Shape::Pointwise)
    Kernel::run(limb);
  else if constexpr (Kernel::shape == Shape::Convert)
    Kernel::after(limb, Recorder<RoleSink>::Value{});
  else if constexpr (Kernel::shape != Shape::Carry)
    Kernel::after(limb, Kernel::before(limb));
  limb.sink.roles += limb.sink.count;
}

template <class... Kernels>
__global__ void probeKernel(Recorder<RoleSink> limb) {
  (examine<Kernels>(limb), ...);
}

/// The roles of the first `count` operands of each kernel in turn. They are
/// found on the GPU, since only the device can call a kernel's functions.
template <class... Kernels> std::vector<Role> findRoles(unsigned count) {
  std::vector<Role> roles(count * sizeof...(Kernels), Role::None);
  void *found = nullptr;
  check(cudaMalloc(&found, roles.size() + 1), "find a GPU");
  std::unique_ptr<void, cudaError_t (*)(void *)> owner(found, cudaFree);
  const char *action = "examine the kernels";
  check(cudaMemcpy(found, roles.data(), roles.size(), cudaMemcpyDefault),
        action);
  cudaLaunchConfig_t oneThread{};
  oneThread.gridDim = oneThread.blockDim = dim3(1);
  check(cudaLaunchKernelEx(
            &oneThread, probeKernel<Kernels...>,
            Recorder<RoleSink>{{static_cast<Role *>(found), count}}),
        action);
  check(cudaMemcpy(roles.data(), found, roles.size(), cudaMemcpyDefault),
        action);
  return roles;
}

template <class... Parameters> Function load(void (*kernel)(Parameters...)) {
  cudaFunction_t function = nullptr;
  check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void *>(kernel)),
        "load a kernel for this GPU");
  return reinterpret_cast<Function>(function);
}

template <class P, class Kernel> std::array<Function, 2> loadFunctions() {
  if constexpr (Kernel::shape == Shape::Pointwise)
    return {load(pointwiseKernel<P, Kernel>), nullptr};
  else if constexpr (Kernel::shape == Shape::Convert)
    return {load(conversionKernel<P, ProductFor<P>, Kernel>), nullptr};
  else if constexpr (Kernel::shape == Shape::Carry)
    return {load(carryKernel<P>), nullptr};
  else
    return {load(tileKernel<P, Kernel>), load(outerKernel<P, Kernel>)};
}

/// An `EngineFactory`, which binds the engine to the calling thread's current
/// device. `RowLaunch::kernel` indexes `Kernels`.
template <Arithmetic Kind, unsigned LogN, class... Kernels>
std::unique_ptr<Engine> makeEngine(const Image &image) {
  using P = Plan<Kind, LogN>;
  checkImage(image, Kind, LogN, sizeof...(Kernels));
  unsigned count = 0;
  for (const RowLaunch &launch : image.launches)
    count = std::max(count, launch.cellsPerRow);
  std::vector<Role> roles = findRoles<Kernels...>(count);

  DeviceCode code{getGeometry<P>(),
                  load(encodeKernel<typename P::Field>),
                  load(decodeKernel<typename P::Field>),
                  load(scatterKernel<P>),
                  load(gatherKernel<P>),
                  load(clockKernel<P>),
                  {{Kernels::shape, {}, loadFunctions<P, Kernels>()}...}};
  for (size_t i = 0; i < code.kernels.size(); ++i)
    code.kernels[i].operands.assign(roles.data() + i * count,
                                    roles.data() + (i + 1) * count);
  return makeGraphEngine(image, std::move(code));
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_ENGINE_H
