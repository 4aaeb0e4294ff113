// Runs kernels of `Shape::Pointwise`.

#ifndef WEFT_DETAIL_CUDA_POINTWISE_H
#define WEFT_DETAIL_CUDA_POINTWISE_H

#include "weft/detail/cuda/Limb.h"

namespace weft::detail::cuda {

template <class P>
inline constexpr unsigned kPointwiseBlocks =
    (1U << P::kLogN) / (P::kPointThreads * P::kVectorWords);

template <class P, class Kernel>
__global__
__launch_bounds__(P::kPointThreads) void pointwiseKernel(Arguments arguments) {
  Cell *row = sharedMemory<Cell>();
  enterRow<P>(arguments, blockIdx.x / kPointwiseBlocks<P>, row, [] {});
  unsigned thread =
      blockIdx.x % kPointwiseBlocks<P> * P::kPointThreads + threadIdx.x;
  Kernel::run(Limb<P, P::kVectorWords>(
      arguments, row, cellAs<typename P::Field>(row[kFieldCell]),
      thread * P::kVectorWords));
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_POINTWISE_H
