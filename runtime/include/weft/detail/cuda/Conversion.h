// Runs kernels of `Shape::Convert`, as a tiled matrix product.

#ifndef WEFT_DETAIL_CUDA_CONVERSION_H
#define WEFT_DETAIL_CUDA_CONVERSION_H

#include "weft/detail/cuda/Limb.h"

#include <cuda_pipeline_primitives.h>

#include <vector>

namespace weft::detail::cuda {

/// Rows that convert the same source limbs. The indices are of slots.
struct alignas(Slot) ConversionTask {
  uint32_t firstRow;
  /// The slots of the first row's conversion, which name the source limbs.
  uint32_t firstSource;
  /// For each group of `kConvertPrimes` rows, a slot for each source limb and
  /// one for -Q, each with the weights of all rows of the group.
  uint32_t firstWeight;
  uint16_t rows;
  uint16_t sources;
};
static_assert(sizeof(ConversionTask) == sizeof(Slot));

template <class P>
inline constexpr unsigned kConversionBlocks =
    (1U << P::kLogN) / (kWarpSize * P::kVectorWords);

/// A block copies a warp's width of each source limb to shared memory, and its
/// warps then take different primes. An exact conversion treats the rounded
/// quotient as one more source.
template <class P, class Kernel>
__global__ __launch_bounds__(kWarpSize *P::kConvertWarps) void conversionKernel(
    Arguments arguments) {
  using Field = typename P::Field;
  using Word = typename P::Word;
  constexpr unsigned kRun = P::kVectorWords, kPrimes = P::kConvertPrimes;
  constexpr bool kExact = std::is_same_v<typename Kernel::Rounding, Exact>;
  using Words = Pack<Word, kRun>;

  auto task =
      fetch<ConversionTask>(arguments.work + blockIdx.x / kConversionBlocks<P>);
  unsigned lane = threadIdx.x % kWarpSize, warp = threadIdx.x / kWarpSize;
  unsigned position =
      (blockIdx.x % kConversionBlocks<P> * kWarpSize + lane) * kRun;
  const Slot *sources = arguments.slots + task.firstSource;
  Words *tile = sharedMemory<Words>() + lane;

  awaitInputs<P>();
#pragma unroll 4
  for (unsigned i = warp; i < task.sources; i += P::kConvertWarps)
    __pipeline_memcpy_async(tile + i * kWarpSize,
                            static_cast<const Word *>(arguments.memory) +
                                fetch<uint64_t>(sources + 2 * i) + position,
                            sizeof(Words));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();

  if constexpr (kExact) {
    constexpr unsigned kLine = kWarpSize * kRun;
    static_assert(kLine <= kWarpSize * P::kConvertWarps);
    if (threadIdx.x < kLine) {
      Word *column = sharedMemory<Word>() + threadIdx.x;
      QuotientSum<Field> quotient;
#pragma unroll 4
      for (unsigned i = 0; i < task.sources; ++i)
        quotient.add(column[i * kLine], fetch<uint64_t>(&sources[2 * i].extra));
      column[task.sources * kLine] = quotient.rounded();
    }
    __syncthreads();
  }

  unsigned terms = task.sources + kExact;
#pragma unroll 1
  for (unsigned group = warp; group * kPrimes < task.rows;
       group += P::kConvertWarps) {
    const Slot *weights =
        arguments.slots + task.firstWeight + group * (task.sources + 1);
    // The last group computes its last row again rather than branch.
    auto rows = makePack<kPrimes>([&](unsigned p) {
      return arguments.slots + task.firstRow +
             min(group * kPrimes + p, task.rows - 1U) * arguments.slotsPerRow;
    });
    auto fields = makePack<kPrimes>(
        [&](unsigned p) { return fetch<Field>(rows[p] + kFieldSlot); });
    auto sums = makePack<kPrimes * kRun>(
        [&](unsigned j) { return fields[j / kRun].emptySum(); });

#pragma unroll 1
    for (unsigned i = 0;;) {
      unsigned end = min(terms, i + Field::kWeightsPerFold);
#pragma unroll 4
      for (; i < end; ++i) {
        Words y = tile[i * kWarpSize];
        auto weight = fetch<Pack<Word, kPrimes>>(weights++);
#pragma unroll
        for (unsigned j = 0; j < kPrimes * kRun; ++j)
          fields[j / kRun].addWeighted(sums[j], y[j % kRun], weight[j / kRun]);
      }
      if (i == terms)
        break;
#pragma unroll
      for (unsigned j = 0; j < kPrimes * kRun; ++j)
        fields[j / kRun].fold(sums[j]);
    }

#pragma unroll
    for (unsigned p = 0; p < kPrimes; ++p)
      if (p == 0 || group * kPrimes + p < task.rows)
        Kernel::after(Limb<P, kRun>(arguments, rows[p], fields[p], position),
                      makePack<kRun>([&](unsigned j) {
                        return fields[p].total(sums[p * kRun + j]);
                      }));
  }
}

template <class P, class Kernel>
std::vector<Grid> conversionGrids(size_t tasks, size_t mostSources) {
  return {{conversionKernel<P, Kernel>, tasks * kConversionBlocks<P>,
           kWarpSize * P::kConvertWarps,
           (mostSources + 1) * kWarpSize * kVectorBytes}};
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_CONVERSION_H
