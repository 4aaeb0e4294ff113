// Basis conversion as a tiled matrix product in any arithmetic.

#ifndef WEFT_DETAIL_CUDA_SCALARPRODUCT_H
#define WEFT_DETAIL_CUDA_SCALARPRODUCT_H

#include "weft/detail/cuda/Conversion.h"

namespace weft::detail::cuda {

/// A block copies `kPositions` positions of each source limb to shared memory,
/// and its warps then take different groups of rows. An exact conversion treats
/// the rounded quotient as one more source.
template <class P> struct ScalarProduct {
  using Field = typename P::Field;
  using Word = typename P::Word;
  static constexpr unsigned kRun = P::kVectorWords;
  static constexpr unsigned kGroupRows = kRun;
  static constexpr unsigned kWarps = 4;
  static constexpr unsigned kThreads = kWarps * kWarpSize;
  static constexpr unsigned kResidentBlocks = 4;
  static constexpr unsigned kPositions = kWarpSize * kRun;
  static_assert(kPositions <= kThreads);

  /// The shared memory that a block needs for each source.
  static constexpr unsigned kSourceBytes = kPositions * sizeof(Word);

  template <class Kernel>
  WEFT_INLINE static void run(const Conversion<P> &conversion, unsigned first) {
    constexpr bool kExact = std::is_same_v<typename Kernel::Rounding, Exact>;
    const ConversionTask &task = conversion.task;
    unsigned lane = threadIdx.x % kWarpSize, warp = threadIdx.x / kWarpSize;
    unsigned position = first + lane * kRun;
    Word *tile = sharedMemory<Word>(task.cells * sizeof(Cell));

    conversion.awaitTable();
    awaitInputs<P>();
#pragma unroll 1
    for (unsigned i = warp; i < task.sources; i += kWarps)
      startCopy<kVectorBytes>(tile + i * kPositions + lane * kRun,
                              conversion.source(i) + position);
    commitCopies();
    awaitCopies();
    __syncthreads();
    if constexpr (kExact) {
      if (threadIdx.x < kPositions)
        appendQuotient(conversion, tile + threadIdx.x);
      __syncthreads();
    }

#pragma unroll 1
    for (unsigned row = warp * kGroupRows; row < task.rows;
         row += kWarps * kGroupRows) {
      auto fields = makePack<kGroupRows>([&](unsigned r) {
        return cellAs<Field>(conversion.row(row + r)[kFieldCell]);
      });
      auto sums =
          multiply(fields, tile + lane * kRun,
                   conversion.weights() + row / kGroupRows * (task.sources + 1),
                   task.sources + kExact);
#pragma unroll
      for (unsigned r = 0; r < kGroupRows; ++r)
        if (r == 0 || row + r < task.rows)
          Limb<P, kRun>(conversion.arguments, conversion.row(row + r),
                        fields[r], position)
              .template after<Kernel>(makePack<kRun>([&](unsigned j) {
                return fields[r].total(sums[r * kRun + j]);
              }));
    }
  }

private:
  WEFT_INLINE static void appendQuotient(const Conversion<P> &conversion,
                                         Word *column) {
    QuotientSum<Field> quotient;
#pragma unroll 4
    for (unsigned i = 0; i < conversion.task.sources; ++i)
      quotient.add(column[i * kPositions], conversion.sources()[i].extra);
    column[conversion.task.sources * kPositions] = quotient.rounded();
  }

  WEFT_INLINE static auto multiply(const Pack<Field, kGroupRows> &fields,
                                   const Word *columns, const Cell *weights,
                                   unsigned terms) {
    constexpr unsigned kSums = kGroupRows * kRun;
    auto sums = makePack<kSums>(
        [&](unsigned j) { return fields[j / kRun].emptySum(); });
#pragma unroll 1
    for (unsigned i = 0;;) {
      unsigned end = min(terms, i + Field::kWeightsPerFold);
#pragma unroll 4
      for (; i < end; ++i) {
        auto y = getPack<kRun>(columns + i * kPositions);
        auto weight = cellAs<Pack<Word, kGroupRows>>(weights[i]);
#pragma unroll
        for (unsigned j = 0; j < kSums; ++j)
          fields[j / kRun].addWeighted(sums[j], y[j % kRun], weight[j / kRun]);
      }
      if (i == terms)
        return sums;
#pragma unroll
      for (unsigned j = 0; j < kSums; ++j)
        fields[j / kRun].fold(sums[j]);
    }
  }
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_SCALARPRODUCT_H
