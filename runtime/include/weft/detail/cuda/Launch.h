// How a kernel reads its arguments, and waits for the kernels before it.

#ifndef WEFT_DETAIL_CUDA_LAUNCH_H
#define WEFT_DETAIL_CUDA_LAUNCH_H

#include "weft/detail/cuda/Layout.h"
#include "weft/detail/cuda/Plan.h"

namespace weft::detail::cuda {

/// Reads the `T` that `CellTable` stored in the `Cell`s from this one on.
template <class T> WEFT_INLINE T cellAs(const Cell &cell) {
  const auto *source = reinterpret_cast<const Bits<T> *>(&cell);
  return bitCast<T>(makePack<sizeof(T) / sizeof(*source)>(
      [&](unsigned i) { return source[i]; }));
}

/// The block's dynamic shared memory.
template <class T> WEFT_INLINE T *sharedMemory(unsigned byteOffset = 0) {
  extern __shared__ uint4 sharedVectors[];
  return reinterpret_cast<T *>(sharedVectors + byteOffset / sizeof(uint4));
}

/// Returns when the launches before this one are over, and lets those after it
/// start. Every thread calls this before it touches a limb. No kernel ends
/// without calling it, so waiting for a launch also waits for all of that
/// launch's predecessors.
template <class P> WEFT_INLINE void awaitInputs() {
  if constexpr (P::kEarly) {
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
  }
}

/// Copies a row to shared memory, calls `prepare` for any other set-up that
/// reads no limb, and then calls `awaitInputs`.
template <class P, class Prepare>
WEFT_INLINE void enterRow(const Arguments &arguments, unsigned row, Cell *copy,
                          Prepare prepare) {
  const Cell *cells = arguments.work + row * arguments.cellsPerRow;
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < arguments.cellsPerRow; i += blockDim.x)
    copy[i] = fetch<Cell>(cells + i);
  prepare();
  __syncthreads();
  awaitInputs<P>();
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_LAUNCH_H
