// Copies from global to shared memory that a thread need not wait for. CUDA's
// own header for these is not among those that NVRTC brings.

#ifndef WEFT_DETAIL_CUDA_ASYNCCOPY_H
#define WEFT_DETAIL_CUDA_ASYNCCOPY_H

#include "weft/detail/cuda/Pack.h"

namespace weft::detail::cuda {

/// Starts to copy 4, 8 or 16 bytes, between addresses that are aligned for
/// them.
template <unsigned Bytes>
WEFT_INLINE void startCopy(void *shared, const void *global) {
#if __CUDA_ARCH__ >= 800
  auto target = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  // Only whole vectors can bypass the L1 cache.
  if constexpr (Bytes == kVectorBytes)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                 :
                 : "r"(target), "l"(global)
                 : "memory");
  else
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                 :
                 : "r"(target), "l"(global), "n"(Bytes)
                 : "memory");
#else
  using Whole = Bits<char[Bytes]>;
  *static_cast<Whole *>(shared) = *static_cast<const Whole *>(global);
#endif
}

/// Ends a group of copies.
WEFT_INLINE void commitCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits for the copies that this thread has committed.
WEFT_INLINE void awaitCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group 0;" ::: "memory");
#endif
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_ASYNCCOPY_H
