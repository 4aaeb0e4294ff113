// How the blocks that hold the tiles of one limb reach each other.

#ifndef WEFT_DETAIL_CUDA_CLUSTER_H
#define WEFT_DETAIL_CUDA_CLUSTER_H

#include "weft/detail/cuda/Pack.h"

namespace weft::detail::cuda {

/// The instructions of sm_90 for a thread block cluster.
struct Cluster {
  /// A block's shared memory exists only while it runs. `arrive` and `wait`
  /// tell the others that it has started, or that it is done with theirs.
  WEFT_INLINE static void arrive() {
    asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
  }
  WEFT_INLINE static void wait() {
    asm volatile("barrier.cluster.wait.aligned;" ::: "memory");
  }

  /// Lets every block read what each has written to its own shared memory.
  WEFT_INLINE static void publish() {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    // A full fence would also wait for global memory.
    asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::
                     : "memory");
    arrive();
#else
    asm volatile("barrier.cluster.arrive.aligned;" ::: "memory");
#endif
    wait();
  }

  template <class T>
  WEFT_INLINE static T read(const T *own, unsigned block, unsigned offset) {
    Bits<T> bits;
    unsigned source = inBlock(own, block) + offset * sizeof(T);
    if constexpr (sizeof(T) == 4)
      asm volatile("ld.shared::cluster.b32 %0, [%1];"
                   : "=r"(bits)
                   : "r"(source)
                   : "memory");
    else
      asm volatile("ld.shared::cluster.b64 %0, [%1];"
                   : "=l"(bits)
                   : "r"(source)
                   : "memory");
    return bitCast<T>(bits);
  }

  /// Readies `counter` for the bytes that this block will be sent. Call this
  /// before `arrive`, and put a barrier between it and `receive`.
  WEFT_INLINE static void open(uint64_t *counter) {
    if (threadIdx.x == 0)
      asm volatile("mbarrier.init.shared.b64 [%0], 1;"
                   "fence.mbarrier_init.release.cluster;"
                   :
                   : "r"(address(counter))
                   : "memory");
    __syncwarp();
  }

  /// Stores to `own[offset]` of another block and counts the bytes there, which
  /// spares both blocks a fence and a barrier.
  template <class T>
  WEFT_INLINE static void send(T *own, unsigned block, unsigned offset, T value,
                               uint64_t *counter) {
    unsigned target = inBlock(own, block) + offset * sizeof(T);
    if constexpr (sizeof(T) == 4)
      asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 "
                   "[%0], %1, [%2];"
                   :
                   : "r"(target), "r"(bitCast<Bits<T>>(value)),
                     "r"(inBlock(counter, block))
                   : "memory");
    else
      asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 "
                   "[%0], %1, [%2];"
                   :
                   : "r"(target), "l"(bitCast<Bits<T>>(value)),
                     "r"(inBlock(counter, block))
                   : "memory");
  }

  /// Returns when this block has been sent `bytes` bytes.
  WEFT_INLINE static void receive(uint64_t *counter, unsigned bytes) {
    if (threadIdx.x == 0)
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                   :
                   : "r"(address(counter)), "r"(bytes)
                   : "memory");
    unsigned done = 0;
    while (done == 0)
      asm volatile(
          "{.reg .pred p;"
          "mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%1], 0;"
          "selp.u32 %0, 1, 0, p;}"
          : "=r"(done)
          : "r"(address(counter))
          : "memory");
  }

private:
  WEFT_INLINE static unsigned address(const void *shared) {
    return static_cast<unsigned>(__cvta_generic_to_shared(shared));
  }
  WEFT_INLINE static unsigned inBlock(const void *own, unsigned block) {
    unsigned result;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(result)
        : "r"(address(own)), "r"(block));
    return result;
  }
};

/// The interface of `Cluster` for a limb of one tile, whose single block needs
/// only `__syncthreads`.
struct LoneBlock {
  WEFT_INLINE static void arrive() {}
  WEFT_INLINE static void wait() {}
  WEFT_INLINE static void publish() { __syncthreads(); }
  template <class T>
  WEFT_INLINE static T read(const T *own, unsigned, unsigned offset) {
    return own[offset];
  }
  WEFT_INLINE static void open(uint64_t *) {}
  template <class T>
  WEFT_INLINE static void send(T *own, unsigned, unsigned offset, T value,
                               uint64_t *) {
    own[offset] = value;
  }
  WEFT_INLINE static void receive(uint64_t *, unsigned) {}
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_CLUSTER_H
