// Runs basis conversions, those kernels of `Shape::Convert`. A conversion is a
// matrix product, which ScalarProduct.h or TensorProduct.h computes.

#ifndef WEFT_DETAIL_CUDA_CONVERSION_H
#define WEFT_DETAIL_CUDA_CONVERSION_H

#include "weft/detail/cuda/AsyncCopy.h"
#include "weft/detail/cuda/Limb.h"

namespace weft::detail::cuda {

/// A task whose table is on its way to shared memory.
template <class P> struct Conversion {
  /// Waits for the table. Only `earlySource`, which reads global memory, may be
  /// called before this.
  WEFT_INLINE static void awaitTable() {
    awaitCopies();
    __syncthreads();
  }

  /// Row i of the task. Beyond the last row it returns the last one again, so
  /// that a partial group of rows needs no branch.
  WEFT_INLINE const Cell *row(unsigned i) const {
    return sharedMemory<Cell>() + min(i, task.rows - 1) * arguments.cellsPerRow;
  }
  WEFT_INLINE const Cell *sources() const {
    return sharedMemory<Cell>() + task.rows * arguments.cellsPerRow;
  }
  WEFT_INLINE const Cell *weights() const { return sources() + task.sources; }

  WEFT_INLINE const typename P::Word *source(unsigned i) const {
    return static_cast<const typename P::Word *>(arguments.memory) +
           sources()[i].word;
  }
  WEFT_INLINE const typename P::Word *earlySource(unsigned i) const {
    return static_cast<const typename P::Word *>(arguments.memory) +
           fetch<uint64_t>(arguments.cells + task.firstCell +
                           task.rows * arguments.cellsPerRow + i);
  }

  const Arguments &arguments;
  ConversionTask task;
};

/// `Product` is `ScalarProduct` or `TensorProduct`. Its `run` must call
/// `awaitTable` and `awaitInputs`.
template <class P, class Product, class Kernel>
__global__ __launch_bounds__(
    Product::kThreads,
    Product::kResidentBlocks) void conversionKernel(Arguments arguments) {
  constexpr unsigned kBlocks = (1U << P::kLogN) / Product::kPositions;
  auto task = fetch<ConversionTask>(arguments.work + blockIdx.x / kBlocks);
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < task.cells; i += Product::kThreads)
    startCopy<sizeof(Cell)>(sharedMemory<Cell>() + i,
                            arguments.cells + task.firstCell + i);
  commitCopies();
  Product::template run<Kernel>(Conversion<P>{arguments, task},
                                blockIdx.x % kBlocks * Product::kPositions);
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_CONVERSION_H
