// A block's share of a transform in shared memory, and the passes within it.

#ifndef WEFT_DETAIL_CUDA_TILE_H
#define WEFT_DETAIL_CUDA_TILE_H

#include "weft/detail/cuda/AsyncCopy.h"
#include "weft/detail/cuda/Limb.h"
#include "weft/detail/cuda/Twiddles.h"

namespace weft::detail::cuda {

/// Shared memory holds:
///
///   | words | tree | top | counter | row |
///
/// `words` is the tile, `tree` the twiddles of its subtree above the lowest
/// pass, `top` the first twiddles of the whole tree, and `counter` is for
/// `Cluster`.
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

  /// The index in shared memory of the tile's word i. The padding keeps each
  /// pass free of bank conflicts. padded(a + b) = padded(a) + padded(b) if a
  /// and b share no bit, so a thread's offsets are constants.
  __host__ __device__ static constexpr unsigned padded(unsigned i) {
    unsigned line = i / (8 * kVector) * kVector;
    return i + line + (sizeof(Word) == 4 && kBits == 4 ? i / 256 * 16 : 0);
  }

private:
  /// A group is the kRadix values that one thread takes through an inner pass.
  static constexpr unsigned kGroups = kSize / kRadix;
  static constexpr unsigned kTopSize = kMax<1U << P::kOuterBits, kRadix / 2>;
  static constexpr unsigned kTreeOffset = padded(kSize) * sizeof(Word);
  /// Whether `factors` are loaded only after the outer pass, which needs their
  /// registers.
  static constexpr bool kLateFactors = kForward && !P::kSmall;
  /// How many NTT stages the outer pass leaves to the tile.
  static constexpr unsigned kLogSpan = P::kLogN - P::kOuterBits;
  static_assert(kLogSpan >= 2 * kBits && kLogSpan <= kLogSize);
  static_assert(P::kThreads % kWarpSize == 0 && kGroups % P::kThreads == 0);

public:
  static constexpr unsigned kRowOffset =
      kTreeOffset + (kGroups + kTopSize) * sizeof(Factor) + sizeof(Cell);

  /// Calls `enterRow`, and starts copying the twiddles to shared memory.
  /// `forward` and `inverse` wait for that copy.
  WEFT_INLINE explicit Tile(const Arguments &arguments)
      : arguments(arguments), index(blockIdx.x % kCount) {
    unsigned rowIndex = blockIdx.x / kCount;
    const Cell *header = arguments.work + rowIndex * arguments.cellsPerRow;
    field = fetch<Field>(header + kFieldCell);
    table = static_cast<const Factor *>(arguments.twiddles) +
            fetch<unsigned>(header + kPrimeCell) * Twiddles<P>::kSize;
    enterRow<P>(arguments, rowIndex, row(), [&] {
#pragma unroll
      for (unsigned first = 0; first < kGroups; first += P::kThreads) {
        unsigned node = first + threadIdx.x, depth = 31 - __clz(node | 1);
        startCopy<sizeof(Factor)>(
            tree() + node, table + ((kCount + index - 1) << depth) + node);
      }
      if (threadIdx.x < kTopSize)
        startCopy<sizeof(Factor)>(top() + threadIdx.x, table + threadIdx.x);
      commitCopies();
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
    return sharedMemory<uint64_t>(kRowOffset - sizeof(Cell));
  }
  WEFT_INLINE static Cell *row() { return sharedMemory<Cell>(kRowOffset); }

  // The two lowest passes and the kernel's own work stay within a warp. They
  // need no block-wide barrier, so one warp's memory traffic overlaps the
  // others' work.

  /// Takes the tile through the inner passes to `after`, once `ready()` returns
  /// and every thread has got here.
  template <class Kernel, class Ready> WEFT_INLINE void forward(Ready ready) {
    if constexpr (kLateFactors)
      loadFactors(0);
    awaitCopies();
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
        awaitCopies();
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

  /// Runs the passes between bit `LogStride` of a position and the outer pass,
  /// with a block-wide barrier between them.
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

  /// Starts loading the lowest pass's twiddle factors for the groups from
  /// `first` on, well before they are used.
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

  // For a fused kernel, the values of a warp's groups are dealt out by vectors:
  // thread t gets vectors t, t + 32, ..., so that memory accesses coalesce.

  static constexpr unsigned kWidth = P::kFusedWidth;
  using Positions = Limb<P, kVector, kWidth / kVector, kWarpSize * kVector>;

  WEFT_INLINE static unsigned ownVector(unsigned group) {
    return group / kWarpSize * kWarpSize * kRadix | group % kWarpSize * kVector;
  }
  /// The address of the thread's value i, where i is a multiple of `kVector`.
  WEFT_INLINE static Word *sharedVector(unsigned group, unsigned i) {
    return words() + padded(ownVector(group)) + padded(i * kWarpSize);
  }
  WEFT_INLINE Positions positions(unsigned group, unsigned i) const {
    return {arguments, row(), field,
            index * kSize + ownVector(group) + i * kWarpSize};
  }

  template <class Kernel> WEFT_INLINE void fill(unsigned group) const {
    // All loads come before the first store to the tile. The compiler cannot
    // tell the tile from the row, so a store in between would keep the loads
    // from overlapping.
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
