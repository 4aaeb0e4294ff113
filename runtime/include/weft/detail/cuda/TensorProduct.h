// Basis conversion of 32-bit words on the 8-bit tensor cores of sm_80 and
// later.

#ifndef WEFT_DETAIL_CUDA_TENSORPRODUCT_H
#define WEFT_DETAIL_CUDA_TENSORPRODUCT_H

#include "weft/detail/cuda/Conversion.h"

namespace weft::detail::cuda {

/// A lifted word y is four signed bytes y_j, so y w is the sum of y_j (256^j w
/// mod p). With those weights cut into bytes too, a matrix product of bytes
/// gives four partial sums for each result, which together take one reduction.
///
/// A warp takes 32 positions and every row. A step is one mma instruction's
/// worth of sources, which is eight. In the terms of PTX's m16n8k32 fragments,
/// lane 4g + t holds positions 4g to 4g + 3 of sources t and t + 4 of each
/// step, and gets the same positions of row t of each group.
template <class P> struct TensorProduct {
  using Field = typename P::Field;
  using Word = uint32_t;
  using Words = Pack<Word, 4>;
  static constexpr unsigned kGroupRows = 4;
  /// Each block copies the table, so large limbs get large blocks.
  static constexpr unsigned kThreads = P::kSmall ? 128 : 512;
  static constexpr unsigned kResidentBlocks = P::kSmall ? 6 : 2;
  static constexpr unsigned kPositions = kThreads;

  static constexpr unsigned kSourceBytes = 0;

  template <class Kernel>
  WEFT_INLINE static void run(const Conversion<P> &conversion, unsigned first) {
    constexpr bool kExact = std::is_same_v<typename Kernel::Rounding, Exact>;
    const ConversionTask &task = conversion.task;
    unsigned position = first + threadIdx.x / 4 * 4, t = threadIdx.x % 4;
    unsigned steps = (task.sources + kStepSources - 1) / kStepSources;

    // With up to 16 sources, their one chunk stays in registers. Otherwise each
    // chunk is read again for each group of rows, from the L1 cache.
    Chunk chunk = awaitFirstChunk(conversion, position);
    conversion.awaitTable();
    Words quotients{};
    if constexpr (kExact)
      quotients = roundQuotients(conversion, chunk, position);
    chunk = toBytes(chunk);

    const Cell *weights = conversion.weights();
#pragma unroll 1
    for (unsigned row = 0; row < task.rows; row += kGroupRows) {
      const Cell *cells = conversion.row(row + t);
      auto field = cellAs<Field>(cells[kFieldCell]);
      // Chunks add at most 2^12 p each, so the sums need no folding.
      auto sums = makePack<4>([&](unsigned) { return field.emptySum(); });
      const Cell *own = weights + 1 + threadIdx.x % kWarpSize;
      addChunk(field, sums, chunk, own, steps > 1);
#pragma unroll 1
      for (unsigned step = 2; step < steps; step += 2) {
        chunk = toBytes(loadChunk(conversion, step * kStepSources, position));
        addChunk(field, sums, chunk, own + step * kWarpSize, step + 1 < steps);
      }
      if (steps > 2)
        chunk = toBytes(loadChunk(conversion, 0, position));
      auto v = makePack<4>([&](unsigned j) {
        if constexpr (kExact)
          field.addWeighted(sums[j], quotients[j],
                            reinterpret_cast<const Word *>(weights)[t]);
        return field.total(sums[j]);
      });
      if (row + t < task.rows)
        Limb<P, 4>(conversion.arguments, cells, field, position)
            .template after<Kernel>(v);
      weights += 1 + steps * kWarpSize;
    }
  }

private:
  /// A lane's part of two steps: sources t, t + 4, t + 8 and t + 12.
  using Chunk = Pack<Words, 4>;
  using Partials = Pack<int32_t, 4>;

  WEFT_INLINE static Chunk toBytes(const Chunk &chunk) {
    return makePack<4>([&](unsigned i) {
      return makePack<4>([&](unsigned j) { return signedBytes(chunk[i][j]); });
    });
  }

  WEFT_INLINE static Chunk loadChunk(const Conversion<P> &conversion,
                                     unsigned first, unsigned position) {
    return makePack<4>([&](unsigned i) {
      unsigned source = first + 4 * i + threadIdx.x % 4;
      return source < conversion.task.sources
                 ? fetch<Words, P::kInput>(conversion.source(source) + position)
                 : Words{};
    });
  }

  /// Calls `awaitInputs` and loads the first chunk, without waiting for the
  /// table to reach shared memory.
  WEFT_INLINE static Chunk awaitFirstChunk(const Conversion<P> &conversion,
                                           unsigned position) {
    unsigned t = threadIdx.x % 4, count = conversion.task.sources;
    auto sources = makePack<4>([&](unsigned i) {
      return conversion.earlySource(min(4 * i + t, count - 1));
    });
    awaitInputs<P>();
    return makePack<4>([&](unsigned i) {
      return 4 * i + t < count ? fetch<Words, P::kInput>(sources[i] + position)
                               : Words{};
    });
  }

  /// The rounded quotients of an exact conversion at the lane's positions.
  /// `chunk` holds the first chunk on entry and on return.
  WEFT_INLINE static Words roundQuotients(const Conversion<P> &conversion,
                                          Chunk &chunk, unsigned position) {
    Pack<QuotientSum<Field>, 4> quotients;
    unsigned sources = conversion.task.sources;
#pragma unroll 1
    for (unsigned first = 0;;) {
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        // Beyond the last source the words are zero, so any estimate will do.
        unsigned source = min(first + 4 * i + threadIdx.x % 4, sources - 1);
#pragma unroll
        for (unsigned j = 0; j < 4; ++j)
          quotients[j].add(chunk[i][j], conversion.sources()[source].extra);
      }
      first += 2 * kStepSources;
      if (first >= sources)
        break;
      chunk = loadChunk(conversion, first, position);
    }
    Words rounded = makePack<4>([&](unsigned j) {
      quotients[j].addLane(1);
      quotients[j].addLane(2);
      return quotients[j].rounded();
    });
    if (sources > 2 * kStepSources)
      chunk = loadChunk(conversion, 0, position);
    return rounded;
  }

  /// Adds to `sums` the products of positions j and j + 1 of a step's sources
  /// with two bytes of the weights.
  WEFT_INLINE static void multiply(Partials &sums, const Words &low,
                                   const Words &high, unsigned j,
                                   Pack<Word, 2> weights) {
    asm volatile(
        "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(low[j]), "r"(low[j + 1]), "r"(high[j]), "r"(high[j + 1]),
          "r"(weights[0]), "r"(weights[1]));
  }

  WEFT_INLINE static void addChunk(const Field &field,
                                   Pack<typename Field::Sum, 4> &sums,
                                   const Chunk &chunk, const Cell *weights,
                                   bool bothSteps) {
    // The partial sums are indexed by pair of positions, and then by pair of
    // bytes.
    Partials partials[2][2] = {};
#pragma unroll
    for (unsigned step = 0; step < 2; ++step)
      if (step == 0 || bothSteps) {
        auto fragments = cellAs<Words>(weights[step * kWarpSize]);
#pragma unroll
        for (unsigned k = 0; k < 4; ++k)
          multiply(partials[k / 2][k % 2], chunk[2 * step], chunk[2 * step + 1],
                   k / 2 * 2, fragments.template part<2>(k % 2 * 2));
      }
#pragma unroll
    for (unsigned j = 0; j < 4; ++j)
#pragma unroll
      for (unsigned pair = 0; pair < 2; ++pair) {
        // A partial sum has 64 products of bytes, so this is below 2^29.
        const Partials &two = partials[j / 2][pair];
        int32_t both = two[j % 2 * 2] + 256 * two[j % 2 * 2 + 1];
        field.addWeighted(sums[j], both, 1U << 16 * pair);
      }
  }
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_TENSORPRODUCT_H
