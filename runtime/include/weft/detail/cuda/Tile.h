// A block's share of a transform in shared memory, and the passes within it.

#ifndef WEFT_DETAIL_CUDA_TILE_H
#define WEFT_DETAIL_CUDA_TILE_H

#include "weft/detail/cuda/Limb.h"
#include "weft/detail/cuda/Twiddles.h"

#include <cuda_pipeline_primitives.h>

namespace weft::detail::cuda {

/// Shared memory holds the tile's words, the twiddles of its subtree above the
/// lowest pass, the first twiddles of the whole tree, and the row.
template <class P, Shape Direction> class Tile {
  using Field = typename P::Field;
  using Word = typename P::Word;
  using Factor = typename Field::Factor;
  static constexpr bool kForward = Direction == Shape::Forward;
  static constexpr unsigned kBits = P::kInnerBits;
  static constexpr unsigned kRadix = 1U << kBits;
  static constexpr unsigned kVector = P::kVectorWords;

public:
  static constexpr unsigned kCount = 1U << P::kLogTiles;
  static constexpr unsigned kLogSize = P::kLogN - P::kLogTiles;
  static constexpr unsigned kSize = 1U << kLogSize;

  /// Where a word lies. The padding keeps each pass free of bank conflicts. It
  /// is additive over disjoint bits, so a thread's offsets are constants.
  __host__ __device__ static constexpr unsigned padded(unsigned i) {
    unsigned line = i / (8 * kVector) * kVector;
    return i + line + (sizeof(Word) == 4 && kBits == 4 ? i / 256 * 16 : 0);
  }

private:
  /// The threads' worth of values in a full pass.
  static constexpr unsigned kGroups = kSize / kRadix;
  static constexpr unsigned kTopSize = kMax<1U << P::kOuterBits, kRadix / 2>;
  static constexpr unsigned kTreeOffset = padded(kSize) * sizeof(Word);
  /// The bits of a position that the outer pass leaves.
  static constexpr unsigned kLogSpan = P::kLogN - P::kOuterBits;
  static_assert(kLogSpan >= 2 * kBits && kLogSpan <= kLogSize);
  static_assert(P::kThreads % kWarpSize == 0 && kGroups % P::kThreads == 0);

public:
  static constexpr unsigned kRowOffset =
      kTreeOffset + (kGroups + kTopSize) * sizeof(Factor);

  /// Starts copying twiddles, which are there after `awaitTwiddles` and a
  /// barrier, and then enters the row.
  WEFT_INLINE explicit Tile(const Arguments &arguments)
      : arguments(arguments), index(blockIdx.x % kCount) {
    unsigned rowIndex = blockIdx.x / kCount;
    const Slot *header = arguments.work + rowIndex * arguments.slotsPerRow;
    field = fetch<Field>(header + kFieldSlot);
    table = static_cast<const Factor *>(arguments.twiddles) +
            fetch<unsigned>(header + kPrimeSlot) * Twiddles<P>::kSize;
    enterRow<P>(arguments, rowIndex, row(), [&] {
#pragma unroll
      for (unsigned first = 0; first < kGroups; first += P::kThreads) {
        unsigned node = first + threadIdx.x, depth = 31 - __clz(node | 1);
        __pipeline_memcpy_async(tree() + node,
                                table + ((kCount + index - 1) << depth) + node,
                                sizeof(Factor));
      }
      if (threadIdx.x < kTopSize)
        __pipeline_memcpy_async(top() + threadIdx.x, table + threadIdx.x,
                                sizeof(Factor));
      __pipeline_commit();
    });
  }

  WEFT_INLINE static void awaitTwiddles() { __pipeline_wait_prior(0); }

  WEFT_INLINE static Word *words() { return sharedMemory<Word>(); }
  WEFT_INLINE static Factor *tree() {
    return sharedMemory<Factor>(kTreeOffset);
  }
  WEFT_INLINE static Factor *top() { return tree() + kGroups; }
  WEFT_INLINE static Slot *row() { return sharedMemory<Slot>(kRowOffset); }

  /// Runs the inner passes with `after` or `before`. A barrier must separate
  /// them from the outer pass.
  template <class Kernel> WEFT_INLINE void innerPasses() const {
    if constexpr (kForward)
      blockPasses<2 * kBits>();
    // The two lowest passes and the kernel's own work stay within a warp, which
    // therefore runs ahead of the others and overlaps its traffic with them.
#pragma unroll 1
    for (unsigned first = 0; first < kGroups; first += P::kThreads) {
      unsigned group = first + threadIdx.x;
      const Factor *own = table + index * kGroups + group;
      auto factors = makePack<kBits>([&](unsigned level) {
        return fetch<Factor>(own + (1 + level) * Twiddles<P>::kGroups);
      });
      if constexpr (kForward) {
        pass<kBits, kBits>(group);
        __syncwarp();
        lowestPass(group, factors);
        __syncwarp();
        fuse<Kernel>(group);
      } else {
        fuse<Kernel>(group);
        if (first == 0) {
          awaitTwiddles();
          __syncthreads();
        }
        __syncwarp();
        lowestPass(group, factors);
        __syncwarp();
        pass<kBits, kBits>(group);
      }
    }
    if constexpr (!kForward)
      blockPasses<2 * kBits>();
  }

  /// Calls `move(shared, global)` for each vector of the tile and of its place
  /// in `limb`.
  template <class Move>
  WEFT_INLINE void forEachVector(Word *limb, Move move) const {
    unsigned own = threadIdx.x * kVector;
#pragma unroll
    for (unsigned i = 0; i < kSize; i += P::kThreads * kVector)
      move(packAt<kVector>(words() + padded(own) + padded(i)),
           packAt<kVector>(limb + index * kSize + own + i));
  }

  const Arguments &arguments;
  /// Which tile of its limb this is.
  unsigned index;
  Field field;
  const Factor *table;

private:
  template <unsigned Bits, unsigned LogStride>
  WEFT_INLINE void pass(unsigned group) const {
    unsigned span = group >> LogStride;
    Word *first = words() + padded((span << (LogStride + Bits)) +
                                   group % (1U << LogStride));
    auto v = makePack<1U << Bits>(
        [&](unsigned i) { return first[padded(i << LogStride)]; });
    treeButterflies<P, Direction, Bits, LogStride, 1>(
        field, v, tree(), (kSize >> (LogStride + Bits)) + span);
#pragma unroll
    for (unsigned i = 0; i < 1U << Bits; ++i)
      first[padded(i << LogStride)] = v[i];
  }

  /// The passes from bit `LogStride` up to the outer pass.
  template <unsigned LogStride> WEFT_INLINE void blockPasses() const {
    if constexpr (LogStride < kLogSpan) {
      constexpr unsigned kPassBits = kMin<kBits, kLogSpan - LogStride>;
      if constexpr (kForward)
        blockPasses<LogStride + kPassBits>();
      else
        __syncthreads();
#pragma unroll(kRadix >> kPassBits)
      for (unsigned first = 0; first < kSize >> kPassBits; first += P::kThreads)
        pass<kPassBits, LogStride>(first + threadIdx.x);
      if constexpr (kForward)
        __syncthreads();
      else
        blockPasses<LogStride + kPassBits>();
    }
  }

  WEFT_INLINE void lowestPass(unsigned group,
                              const Pack<Factor, kBits> &factors) const {
    Word *first = words() + padded(group * kRadix);
    Pack<Word, kRadix> v;
#pragma unroll
    for (unsigned i = 0; i < kRadix; i += kVector)
      v.setPart(i, packAt<kVector>(first + i));
    butterflies<P, Direction, kBits, 0, 1>(
        field, v, [&](unsigned level, unsigned i, Word a) {
          Word partial = field.lazyScale(a, factors[level]);
          return i == 0 ? partial : field.lazyScale(partial, top()[i]);
        });
#pragma unroll
    for (unsigned i = 0; i < kRadix; i += kVector)
      packAt<kVector>(first + i) = v.template part<kVector>(i);
  }

  /// Passes the values of a warp's groups to `after`, or gets them from
  /// `before`, with neighbouring threads at neighbouring vectors.
  template <class Kernel> WEFT_INLINE void fuse(unsigned group) const {
    constexpr unsigned kStride = kWarpSize * kVector;
    constexpr unsigned kRuns = P::kInnerWidth / kVector;
    using Positions = Limb<P, kVector, kRuns, kStride>;
    unsigned lane = group % kWarpSize;
    unsigned own = (group - lane) * kRadix + lane * kVector;
#pragma unroll
    for (unsigned i = 0; i < kWarpSize * kRadix; i += kRuns * kStride) {
      Positions limb(arguments, row(), field, index * kSize + own + i);
      typename Positions::Value v;
      if constexpr (!kForward)
        v = Kernel::before(limb);
#pragma unroll
      for (unsigned r = 0; r < kRuns; ++r) {
        auto &run =
            packAt<kVector>(words() + padded(own) + padded(i + r * kStride));
        if constexpr (kForward)
          v.setPart(r * kVector, Pack<Word, kVector>(run));
        else
          run = v.template part<kVector>(r * kVector);
      }
      if constexpr (kForward)
        Kernel::after(limb, makePack<P::kInnerWidth>([&](unsigned j) {
                        return field.finishForward(v[j]);
                      }));
    }
  }
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_TILE_H
