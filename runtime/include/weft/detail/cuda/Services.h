// The kernels that every engine has, which move residues and read the clock.

#ifndef WEFT_DETAIL_CUDA_SERVICES_H
#define WEFT_DETAIL_CUDA_SERVICES_H

#include "weft/detail/cuda/Launch.h"
#include "weft/detail/engine/PackedWords.h"

namespace weft::detail::cuda {

// These two kernels convert residues to and from the field's form.

template <class Field>
__global__ void encodeKernel(unsigned count, typename Field::Word *words,
                             const uint64_t *residues, Field field,
                             typename Field::Factor radix) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    words[i] =
        field.scale(static_cast<typename Field::Word>(residues[i]), radix);
}

template <class Field>
__global__ void decodeKernel(unsigned count, uint64_t *residues,
                             const typename Field::Word *words, Field field,
                             typename Field::Factor radixInverse, uint64_t q) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    int64_t y = Field::toInteger(field.lift(words[i], radixInverse));
    residues[i] = static_cast<uint64_t>(y) + (y < 0 ? q : 0);
  }
}

template <class P>
inline constexpr unsigned kTransferBlocks = (1U << P::kLogN) / kTransferThreads;

template <class P> WEFT_INLINE unsigned transferIndex() {
  return blockIdx.x % kTransferBlocks<P> * kTransferThreads + threadIdx.x;
}

/// Unpacks a batch's inputs into the engine's memory, with a thread for each
/// residue.
template <class P>
__global__ void scatterKernel(typename P::Word *memory,
                              const LimbTransfer<typename P::Field> *limbs,
                              const uint64_t *batch) {
  LimbTransfer<typename P::Field> transfer =
      limbs[blockIdx.x / kTransferBlocks<P>];
  auto [address, bits, start] = transfer.limb;
  uint64_t x = unpackResidue(batch + start, bits, transferIndex<P>());
  memory[address.offset + transferIndex<P>()] =
      transfer.field.scale(static_cast<typename P::Word>(x), transfer.factor);
}

/// Packs a batch's outputs from the engine's memory, with a thread for each
/// packed word.
template <class P>
__global__ void gatherKernel(const typename P::Word *memory,
                             const LimbTransfer<typename P::Field> *limbs,
                             uint64_t *batch) {
  LimbTransfer<typename P::Field> transfer =
      limbs[blockIdx.x / kTransferBlocks<P>];
  const PackedLimb &limb = transfer.limb;
  unsigned index = transferIndex<P>();
  if (index >= countPackedWords(size_t{1} << P::kLogN, limb.bits))
    return;
  batch[limb.start + index] = packWord(limb.bits, index, [&](uint32_t i) {
    int64_t y = P::Field::toInteger(transfer.field.lift(
        memory[limb.address.offset + (i >> limb.address.shift)],
        transfer.factor));
    return static_cast<uint64_t>(y) + (y < 0 ? transfer.q : 0);
  });
}

/// Stores the time in nanoseconds once the kernels before it are over.
template <class P> __global__ void clockKernel(Arguments arguments) {
  awaitInputs<P>();
  uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)::"memory");
  *static_cast<uint64_t *>(arguments.memory) = now;
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_SERVICES_H
