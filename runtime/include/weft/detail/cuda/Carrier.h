// Runs big-integer carry kernels, those of `Shape::Carry`.

#ifndef WEFT_DETAIL_CUDA_CARRIER_H
#define WEFT_DETAIL_CUDA_CARRIER_H

#include "weft/detail/cuda/CarryGroups.h"
#include "weft/detail/cuda/Limb.h"

namespace weft::detail::cuda {

/// A block computes 32 coefficients, one for each lane, and keeps their sources
/// in shared memory. Its warps divide the groups of columns among them. With
/// only one warp to a block, shared memory would run out at too few threads to
/// hide any latency.
inline constexpr unsigned kCarryWarps = 4;
inline constexpr unsigned kCarryThreads = kCarryWarps * kWarpSize;
template <class P>
inline constexpr unsigned kCarryBlocks = (1U << P::kLogN) / kWarpSize;

template <class P>
using CarryWord =
    std::conditional_t<sizeof(typename P::Word) == 4, int32_t, int64_t>;

/// What the warps of a block pass to each other. It precedes the sources in
/// shared memory.
template <class P> struct CarryExchange {
  Int128 carries[kWarpSize];
  QuotientSum<typename P::Field> quotients[kCarryWarps][kWarpSize];
};

/// `arguments.work` has a `Cell` for each task: the index of the task's first
/// row among the image's `Cell`s, and the length of a row.
template <class P>
__global__
__launch_bounds__(kCarryThreads) void carryKernel(Arguments arguments) {
  using Field = typename P::Field;
  using Word = typename P::Word;
  using Signed = CarryWord<P>;
  unsigned warp = threadIdx.x / kWarpSize, lane = threadIdx.x % kWarpSize;
  Cell task = arguments.work[blockIdx.x / kCarryBlocks<P>];
  const Cell *operands = arguments.cells + task.word + 1;
  const Cell *sources = arguments.cells + operands[kCarrySources].word;
  auto count = static_cast<unsigned>(operands[kCarrySources].extra);
  const Cell *table = arguments.cells + operands[kCarryTable].word;
  Word *memory = static_cast<Word *>(arguments.memory) +
                 blockIdx.x % kCarryBlocks<P> * kWarpSize + lane;
  auto &exchange = *sharedMemory<CarryExchange<P>>();
  Signed *own = sharedMemory<Signed>(sizeof(exchange)) + lane;

  awaitInputs<P>();
  QuotientSum<Field> quotient;
#pragma unroll 8
  for (unsigned i = warp; i < count; i += kCarryWarps) {
    Cell source = sources[2 * i];
    auto y = fetch<Word, P::kInput>(memory + source.word);
    own[i * kWarpSize] = Field::toInteger(y);
    quotient.add(y, source.extra);
  }
  exchange.quotients[warp][lane] = quotient;
  __syncthreads();
  if (warp == 0) {
    for (unsigned other = 1; other < kCarryWarps; ++other)
      quotient.add(exchange.quotients[other][lane]);
    own[count * kWarpSize] = Field::toInteger(quotient.rounded());
    exchange.carries[lane] = 0;
  }
  __syncthreads();

  auto get = [&](uint32_t source) -> Signed { return own[source * kWarpSize]; };
  auto put = [&](uint32_t k, int64_t digit) {
    memory[operands[k * task.extra + kCarryResult].word] =
        Field::fromInteger(digit);
  };
  CarryHeader header = CarryHeader::from(table[0]);
  uint32_t groups = countGroups<Signed>(header);
  for (uint32_t first = 0; first < groups; first += kCarryWarps) {
    unsigned turns = min(kCarryWarps, groups - first);
    CarryGroup<Signed> group(first + warp);
    if (warp < turns)
      group.sum(table, get);
    // The carry passes from each warp to the next.
    for (unsigned turn = 0; turn < turns; ++turn) {
      if (turn == warp)
        exchange.carries[lane] =
            group.finish(header, exchange.carries[lane], put);
      __syncthreads();
    }
  }
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_CARRIER_H
