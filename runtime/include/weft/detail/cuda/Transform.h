// Runs kernels of `Shape::Forward` and `Shape::Inverse`, in each `Form`.

#ifndef WEFT_DETAIL_CUDA_TRANSFORM_H
#define WEFT_DETAIL_CUDA_TRANSFORM_H

#include "weft/detail/cuda/Cluster.h"
#include "weft/detail/cuda/Tile.h"

namespace weft::detail::cuda {

/// The limb is a matrix of 2^kOuterBits rows, and the outer pass transforms its
/// columns.
template <class P>
inline constexpr unsigned kColumns = 1U << (P::kLogN - P::kOuterBits);

template <class P> struct Column {
  using Field = typename P::Field;
  static constexpr unsigned kSize = 1U << P::kOuterBits;
  static constexpr unsigned kWidth = P::kFusedWidth;
  using Words = Pack<typename P::Word, kSize>;

  /// Takes the column from `before` through the outer pass.
  template <class Kernel> WEFT_INLINE Words forward() const {
    Words v;
#pragma unroll
    for (unsigned i = 0; i < kSize; i += kWidth)
      v.setPart(i, positions(i).template before<Kernel>());
    pass<Shape::Forward>(v);
    return v;
  }

  /// Takes the column through the outer pass to `after`.
  template <class Kernel> WEFT_INLINE void inverse(Words v) const {
    pass<Shape::Inverse>(v);
#pragma unroll
    for (unsigned i = 0; i < kSize; i += kWidth)
      positions(i).template after<Kernel>(v.template part<kWidth>(i));
  }

  template <Shape Direction> WEFT_INLINE void pass(Words &v) const {
    treeButterflies<P, Direction, P::kOuterBits, P::kLogN - P::kOuterBits>(
        field, v, tree, 1);
  }

  WEFT_INLINE Limb<P, 1, kWidth, kColumns<P>> positions(unsigned i) const {
    return {arguments, row, field, index + i * kColumns<P>};
  }

  const Arguments &arguments;
  const Cell *row;
  Field field;
  const typename Field::Factor *tree;
  unsigned index;
};

template <class P>
inline constexpr unsigned kResidentBlocks =
    kMin<kMax<P::kResidentThreads / P::kThreads, 1>, 16>;

/// The NTT in one kernel, for `Form::Block` and `Form::Cluster`. Each block
/// holds one tile, and also does a share of the columns, which cross all tiles.
template <class P, class Kernel>
WEFT_INLINE void transformWhole(const Arguments &arguments) {
  using Own = Tile<P, Kernel::shape>;
  using Team =
      std::conditional_t<P::kForm == Form::Cluster, Cluster, LoneBlock>;
  constexpr unsigned kShare = kColumns<P> / Own::kCount;
  constexpr unsigned kPerTile = Column<P>::kSize / Own::kCount;
  static_assert(kShare % P::kThreads == 0);

  if constexpr (Kernel::shape == Shape::Forward) {
    Team::open(Own::counter());
    Team::arrive();
    Own tile(arguments);
#pragma unroll 1
    for (unsigned first = 0; first < kShare; first += P::kThreads) {
      Column<P> column{arguments, Own::row(), tile.field, tile.table,
                       tile.index * kShare + first + threadIdx.x};
      auto v = column.template forward<Kernel>();
      if (first == 0)
        Team::wait();
#pragma unroll
      for (unsigned i = 0; i < Column<P>::kSize; ++i)
        Team::send(Own::words() + Own::padded(column.index), i / kPerTile,
                   Own::padded(i % kPerTile * kColumns<P>), v[i],
                   Own::counter());
    }
    tile.template forward<Kernel>([] {
      Team::receive(Own::counter(), Own::kSize * sizeof(typename P::Word));
    });
  } else {
    Own tile(arguments);
    tile.template inverse<Kernel>();
    Team::publish();
#pragma unroll 1
    for (unsigned first = 0; first < kShare; first += P::kThreads) {
      Column<P> column{arguments, Own::row(), tile.field, Own::top(),
                       tile.index * kShare + first + threadIdx.x};
      column.template inverse<Kernel>(
          makePack<Column<P>::kSize>([&](unsigned i) {
            return Team::read(Own::words() + Own::padded(column.index),
                              i / kPerTile,
                              Own::padded(i % kPerTile * kColumns<P>));
          }));
    }
    Team::arrive();
    Team::wait();
  }
}

// The rest is for `Form::TwoKernels`. The scratch limb may be the one that
// `after` stores to, since a block reads a position from it before storing
// there.

template <class P>
WEFT_INLINE auto *scratchLimb(const Arguments &arguments, const Cell *row) {
  return static_cast<typename P::Word *>(arguments.memory) +
         row[kHeaderCells].word;
}

template <class P>
inline constexpr unsigned kOuterBlocks = kColumns<P> / P::kThreads;

template <class P, class Kernel>
WEFT_INLINE void transformColumns(const Arguments &arguments) {
  using Field = typename P::Field;
  Cell *row = sharedMemory<Cell>();
  enterRow<P>(arguments, blockIdx.x / kOuterBlocks<P>, row, [] {});
  Column<P> column{
      arguments, row, cellAs<Field>(row[kFieldCell]),
      static_cast<const typename Field::Factor *>(arguments.twiddles) +
          row[kPrimeCell].word * Twiddles<P>::kSize,
      blockIdx.x % kOuterBlocks<P> * P::kThreads + threadIdx.x};
  auto *scratch = scratchLimb<P>(arguments, row) + column.index;
  if constexpr (Kernel::shape == Shape::Forward) {
    auto v = column.template forward<Kernel>();
#pragma unroll
    for (unsigned i = 0; i < Column<P>::kSize; ++i)
      scratch[i * kColumns<P>] = v[i];
  } else {
    column.template inverse<Kernel>(makePack<Column<P>::kSize>(
        [&](unsigned i) { return scratch[i * kColumns<P>]; }));
  }
}

template <class P, class Kernel>
WEFT_INLINE void transformTile(const Arguments &arguments) {
  Tile<P, Kernel::shape> tile(arguments);
  auto *scratch = scratchLimb<P>(arguments, tile.row());
  if constexpr (Kernel::shape == Shape::Forward) {
    tile.forEachVector(scratch, [](auto *shared, auto *global) {
      putPack(shared, getPack<P::kVectorWords>(global));
    });
    tile.template forward<Kernel>([] {});
  } else {
    tile.template inverse<Kernel>();
    __syncthreads();
    tile.forEachVector(scratch, [](auto *shared, auto *global) {
      putPack(global, getPack<P::kVectorWords>(shared));
    });
  }
}

/// The whole NTT, or in `Form::TwoKernels` its inner passes.
template <class P, class Kernel>
__global__
__launch_bounds__(P::kThreads,
                  kResidentBlocks<P>) void tileKernel(Arguments arguments) {
  if constexpr (P::kForm == Form::TwoKernels)
    transformTile<P, Kernel>(arguments);
  else
    transformWhole<P, Kernel>(arguments);
}

/// The outer pass of `Form::TwoKernels`. In other forms it is not launched.
template <class P, class Kernel>
__global__
__launch_bounds__(P::kThreads) void outerKernel(Arguments arguments) {
  if constexpr (P::kForm == Form::TwoKernels)
    transformColumns<P, Kernel>(arguments);
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_TRANSFORM_H
