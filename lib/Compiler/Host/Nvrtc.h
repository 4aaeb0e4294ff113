// NVRTC, CUDA's compiler as a library. It is loaded by name, since Weft must
// also run without it.

#ifndef WEFT_LIB_COMPILER_HOST_NVRTC_H
#define WEFT_LIB_COMPILER_HOST_NVRTC_H

#include "weft/Support/LLVM.h"
#include "weft/detail/cuda/Gpu.h"
#include "llvm/ADT/ArrayRef.h"

namespace weft {

/// Several threads may compile at once.
class Nvrtc {
public:
  /// Why there is no GPU, driver and NVRTC that suit each other, or else empty.
  static std::string whyUnavailable();

  /// Compiles for the calling thread's GPU. Throws `weft::Error` if it is not
  /// available.
  Nvrtc();

  /// Text that changes with the compiler, its options and the GPU.
  std::string describe() const;

  /// Compiles a source that may include weft/detail/cuda/Kernels.h. Each of
  /// `functions` names a `__global__` function, or an instance of a template
  /// for one. Throws `weft::Error`.
  rt::cuda::Cubin compile(const std::string &source,
                          ArrayRef<std::string> functions) const;

private:
  std::vector<std::string> options;
};

} // namespace weft

#endif // WEFT_LIB_COMPILER_HOST_NVRTC_H
