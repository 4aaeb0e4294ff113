// Runs kernels of `Shape::Forward` and `Shape::Inverse`, in each `Form`.

#ifndef WEFT_DETAIL_CUDA_TRANSFORM_H
#define WEFT_DETAIL_CUDA_TRANSFORM_H

#include "weft/detail/cuda/Tile.h"

#include <vector>

namespace weft::detail::cuda {

/// The limb is a matrix of 2^kOuterBits rows, and the outer pass transforms its
/// columns.
template <class P>
inline constexpr unsigned kColumns = 1U << (P::kLogN - P::kOuterBits);

/// Takes `kOuterRun` columns from `before` to `at(i)` for each row i of the
/// matrix, or from there to `after`. `ready()` precedes the first store to
/// `at`.
template <class P, class Kernel, class At, class Ready>
WEFT_INLINE void outerPass(const Arguments &arguments, const Slot *row,
                           const typename P::Field &field,
                           const typename P::Field::Factor *tree,
                           unsigned column, At at, Ready ready) {
  constexpr unsigned kRun = P::kOuterRun, kRadix = 1U << P::kOuterBits;
  constexpr unsigned kWidth = P::kOuterWidth, kRuns = kWidth / kRun;
  using Positions = Limb<P, kRun, kRuns, kColumns<P>>;
  auto positions = [&](unsigned i) {
    return Positions(arguments, row, field, column + i * kColumns<P>);
  };

  Pack<typename P::Word, kRun * kRadix> v;
  if constexpr (Kernel::shape == Shape::Forward) {
#pragma unroll
    for (unsigned i = 0; i < kRadix; i += kRuns)
      v.setPart(i * kRun, Kernel::before(positions(i)));
  } else {
#pragma unroll
    for (unsigned i = 0; i < kRadix; ++i)
      v.setPart(i * kRun, Pack<typename P::Word, kRun>(packAt<kRun>(at(i))));
  }
  treeButterflies<P, Kernel::shape, P::kOuterBits, P::kLogN - P::kOuterBits,
                  kRun>(field, v, tree, 1);
  if constexpr (Kernel::shape == Shape::Forward) {
    ready();
#pragma unroll
    for (unsigned i = 0; i < kRadix; ++i)
      packAt<kRun>(at(i)) = v.template part<kRun>(i * kRun);
  } else {
#pragma unroll
    for (unsigned i = 0; i < kRadix; i += kRuns)
      Kernel::after(positions(i), makePack<kWidth>([&](unsigned j) {
                      return field.finishInverse(v[i * kRun + j]);
                    }));
  }
}

/// The blocks that hold the tiles of one limb.
template <class P> struct Team {
  static constexpr bool kIsCluster = P::kForm == Form::Cluster;

  /// A block's shared memory exists only while it runs. `arrive` and `wait`
  /// tell the others that it has started, or that it is done with theirs.
  WEFT_INLINE static void arrive() {
    if constexpr (kIsCluster)
      asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
  }
  WEFT_INLINE static void wait() {
    if constexpr (kIsCluster)
      asm volatile("barrier.cluster.wait.aligned;" ::: "memory");
  }

  /// A barrier that also orders accesses to the tiles.
  WEFT_INLINE static void synchronize() {
    if constexpr (kIsCluster) {
      asm volatile("barrier.cluster.arrive.aligned;" ::: "memory");
      wait();
    } else {
      __syncthreads();
    }
  }

  /// The same address in the shared memory of another block.
  template <class T>
  WEFT_INLINE static T *inBlock(T *own, [[maybe_unused]] unsigned block) {
#if __CUDA_ARCH__ >= 900
    if constexpr (kIsCluster)
      return static_cast<T *>(__cluster_map_shared_rank(own, block));
#endif
    return own;
  }
};

template <class P>
inline constexpr unsigned kResidentBlocks =
    kMin<kMax<P::kResidentThreads / P::kThreads, 1>, 16>;

template <class P, class Kernel>
__global__ __launch_bounds__(
    P::kThreads, kResidentBlocks<P>) void transformKernel(Arguments arguments) {
  using Own = Tile<P, Kernel::shape>;
  constexpr bool kForward = Kernel::shape == Shape::Forward;
  constexpr unsigned kShare = kColumns<P> / Own::kCount;
  constexpr unsigned kStep = P::kThreads * P::kOuterRun;
  static_assert(kShare % kStep == 0);

  if constexpr (kForward)
    Team<P>::arrive();
  Own tile(arguments);
  if constexpr (!kForward) {
    tile.template innerPasses<Kernel>();
    Team<P>::synchronize();
  }
#pragma unroll 1
  for (unsigned first = 0; first < kShare; first += kStep) {
    unsigned column = tile.index * kShare + first + threadIdx.x * P::kOuterRun;
    auto *own = Own::words() + Own::padded(column);
    outerPass<P, Kernel>(
        arguments, Own::row(), tile.field, kForward ? tile.table : Own::top(),
        column,
        [&](unsigned i) {
          unsigned start = i * kColumns<P>;
          return Team<P>::inBlock(own, start / Own::kSize) +
                 Own::padded(start % Own::kSize);
        },
        [&] {
          if (first == 0)
            Team<P>::wait();
        });
  }
  if constexpr (kForward) {
    Own::awaitTwiddles();
    Team<P>::synchronize();
    tile.template innerPasses<Kernel>();
  } else {
    Team<P>::arrive();
    Team<P>::wait();
  }
}

template <class P>
WEFT_INLINE auto *scratchLimb(const Arguments &arguments, const Slot *row) {
  return static_cast<typename P::Word *>(arguments.memory) +
         row[kHeaderSlots].word;
}

// In the kernel of the two that calls `after`, whoever stores to a position has
// read it from the scratch limb before, so the two limbs may be the same.

template <class P>
inline constexpr unsigned kOuterBlocks =
    kColumns<P> / (P::kThreads * P::kOuterRun);

template <class P, class Kernel>
__global__
__launch_bounds__(P::kThreads) void outerKernel(Arguments arguments) {
  using Field = typename P::Field;
  Slot *row = sharedMemory<Slot>();
  enterRow<P>(arguments, blockIdx.x / kOuterBlocks<P>, row, [] {});
  unsigned column =
      (blockIdx.x % kOuterBlocks<P> * P::kThreads + threadIdx.x) * P::kOuterRun;
  auto *scratch = scratchLimb<P>(arguments, row) + column;
  outerPass<P, Kernel>(
      arguments, row, slotAs<Field>(row[kFieldSlot]),
      static_cast<const typename Field::Factor *>(arguments.twiddles) +
          row[kPrimeSlot].word * Twiddles<P>::kSize,
      column, [&](unsigned i) { return scratch + i * kColumns<P>; }, [] {});
}

template <class P, class Kernel>
__global__
__launch_bounds__(P::kThreads,
                  kResidentBlocks<P>) void innerKernel(Arguments arguments) {
  Tile<P, Kernel::shape> tile(arguments);
  auto *scratch = scratchLimb<P>(arguments, tile.row());
  if constexpr (Kernel::shape == Shape::Forward) {
    tile.forEachVector(scratch,
                       [](auto &shared, auto &global) { shared = global; });
    tile.awaitTwiddles();
    __syncthreads();
    tile.template innerPasses<Kernel>();
  } else {
    tile.template innerPasses<Kernel>();
    __syncthreads();
    tile.forEachVector(scratch,
                       [](auto &shared, auto &global) { global = shared; });
  }
}

template <class P, class Kernel>
std::vector<Grid> transformGrids(size_t rows, size_t slotsPerRow) {
  using Own = Tile<P, Kernel::shape>;
  size_t rowBytes = slotsPerRow * sizeof(Slot);
  Grid tiles{nullptr, rows * Own::kCount, P::kThreads,
             Own::kRowOffset + rowBytes};
  if constexpr (P::kForm == Form::TwoKernels) {
    tiles.function = innerKernel<P, Kernel>;
    Grid outer{outerKernel<P, Kernel>, rows * kOuterBlocks<P>, P::kThreads,
               rowBytes};
    if (Kernel::shape == Shape::Forward)
      return {outer, tiles};
    return {tiles, outer};
  } else {
    tiles.function = transformKernel<P, Kernel>;
    tiles.clusterBlocks = Own::kCount;
    return {tiles};
  }
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_TRANSFORM_H
