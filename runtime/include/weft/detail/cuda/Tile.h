// A block's share of a transform in shared memory, and the passes within it.

#ifndef WEFT_DETAIL_CUDA_TILE_H
#define WEFT_DETAIL_CUDA_TILE_H

#include "weft/detail/cuda/Limb.h"
#include "weft/detail/cuda/Twiddles.h"

#include <cuda_pipeline_primitives.h>

namespace weft::detail::cuda {

/// Shared memory holds the tile's words, the twiddles of its subtree above the
/// lowest pass, the first twiddles of the whole tree, a counter for `Cluster`,
/// and the row.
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
  /// Whether the outer pass needs the registers that `factors` would take.
  static constexpr bool kLateFactors = kForward && !P::kSmall;
  /// The bits of a position that the outer pass leaves.
  static constexpr unsigned kLogSpan = P::kLogN - P::kOuterBits;
  static_assert(kLogSpan >= 2 * kBits && kLogSpan <= kLogSize);
  static_assert(P::kThreads % kWarpSize == 0 && kGroups % P::kThreads == 0);

public:
  static constexpr unsigned kRowOffset =
      kTreeOffset + (kGroups + kTopSize) * sizeof(Factor) + sizeof(Slot);

  /// Enters the row, and starts copying the twiddles, which `forward` and
  /// `inverse` wait for.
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
      if constexpr (!kLateFactors)
        loadFactors(0);
    });
  }

  WEFT_INLINE static Word *words() { return sharedMemory<Word>(); }
  WEFT_INLINE static Factor *tree() {
    return sharedMemory<Factor>(kTreeOffset);
  }
  WEFT_INLINE static Factor *top() { return tree() + kGroups; }
  WEFT_INLINE static uint64_t *counter() {
    return sharedMemory<uint64_t>(kRowOffset - sizeof(Slot));
  }
  WEFT_INLINE static Slot *row() { return sharedMemory<Slot>(kRowOffset); }

  // The two lowest passes and the kernel's own work stay within a warp, which
  // therefore runs ahead of the others and overlaps its traffic with them.

  /// Takes the tile through the inner passes to `after`, once `ready()` returns
  /// and every thread has got here.
  template <class Kernel, class Ready> WEFT_INLINE void forward(Ready ready) {
    if constexpr (kLateFactors)
      loadFactors(0);
    __pipeline_wait_prior(0);
    __syncthreads();
    ready();
    blockPasses<2 * kBits>();
#pragma unroll 1
    for (unsigned first = 0; first < kGroups; first += P::kThreads) {
      pass<kBits, kBits>(first + threadIdx.x);
      __syncwarp();
      lowestPass(first);
      __syncwarp();
      drain<Kernel>(first + threadIdx.x);
    }
  }

  /// Fills the tile from `before` and runs the inner passes. A barrier must
  /// follow.
  template <class Kernel> WEFT_INLINE void inverse() {
#pragma unroll 1
    for (unsigned first = 0; first < kGroups; first += P::kThreads) {
      fill<Kernel>(first + threadIdx.x);
      if (first == 0) {
        __pipeline_wait_prior(0);
        __syncthreads();
      }
      __syncwarp();
      lowestPass(first);
      __syncwarp();
      pass<kBits, kBits>(first + threadIdx.x);
    }
    blockPasses<2 * kBits>();
  }

  /// Calls `move(shared, global)` with the addresses of each vector of the tile
  /// and of its place in `limb`.
  template <class Move>
  WEFT_INLINE void forEachVector(Word *limb, Move move) const {
    unsigned own = threadIdx.x * kVector;
#pragma unroll
    for (unsigned i = 0; i < kSize; i += P::kThreads * kVector)
      move(words() + padded(own) + padded(i), limb + index * kSize + own + i);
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
    treeButterflies<P, Direction, Bits, LogStride>(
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

  /// Requests the lowest pass's factors for a round of groups, well ahead.
  WEFT_INLINE void loadFactors(unsigned first) {
    const Factor *own = table + index * kGroups + first + threadIdx.x;
    factors = makePack<kBits>([&](unsigned level) {
      return fetch<Factor>(own + (1 + level) * Twiddles<P>::kGroups);
    });
  }

  WEFT_INLINE void lowestPass(unsigned first) {
    Word *own = words() + padded((first + threadIdx.x) * kRadix);
    Pack<Word, kRadix> v;
#pragma unroll
    for (unsigned i = 0; i < kRadix; i += kVector)
      v.setPart(i, getPack<kVector>(own + i));
    butterflies<P, Direction, kBits, 0>(
        field, v, [&](unsigned level, unsigned i, Word a) {
          Word partial = field.lazyScale(a, factors[level]);
          return i == 0 ? partial : field.lazyScale(partial, top()[i]);
        });
#pragma unroll
    for (unsigned i = 0; i < kRadix; i += kVector)
      putPack(own + i, v.template part<kVector>(i));
    if (first + P::kThreads < kGroups)
      loadFactors(first + P::kThreads);
  }

  // A kernel sees the values of a warp's groups with neighbouring threads at
  // neighbouring vectors, so that its accesses coalesce.

  static constexpr unsigned kWidth = P::kFusedWidth;
  using Positions = Limb<P, kVector, kWidth / kVector, kWarpSize * kVector>;

  WEFT_INLINE static unsigned ownVector(unsigned group) {
    return group / kWarpSize * kWarpSize * kRadix | group % kWarpSize * kVector;
  }
  /// Where the thread's `i`th value is, for a multiple of `kVector`.
  WEFT_INLINE static Word *sharedVector(unsigned group, unsigned i) {
    return words() + padded(ownVector(group)) + padded(i * kWarpSize);
  }
  WEFT_INLINE Positions positions(unsigned group, unsigned i) const {
    return {arguments, row(), field,
            index * kSize + ownVector(group) + i * kWarpSize};
  }

  template <class Kernel> WEFT_INLINE void fill(unsigned group) const {
    // A store to the tile in between would keep the loads from overlapping,
    // since the compiler cannot tell the tile from the row.
    Pack<Word, kRadix> v;
#pragma unroll
    for (unsigned i = 0; i < kRadix; i += kWidth)
      v.setPart(i, positions(group, i).template before<Kernel>());
#pragma unroll
    for (unsigned i = 0; i < kRadix; i += kVector)
      putPack(sharedVector(group, i), v.template part<kVector>(i));
  }

  template <class Kernel> WEFT_INLINE void drain(unsigned group) const {
#pragma unroll
    for (unsigned i = 0; i < kRadix; i += kWidth) {
      Pack<Word, kWidth> v;
#pragma unroll
      for (unsigned j = 0; j < kWidth; j += kVector)
        v.setPart(j, getPack<kVector>(sharedVector(group, i + j)));
      positions(group, i).template after<Kernel>(v);
    }
  }

  Pack<Factor, kBits> factors;
};

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_TILE_H
