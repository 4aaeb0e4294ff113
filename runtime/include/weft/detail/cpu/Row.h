// What the engine hands to a kernel, and what it keeps of one.

#ifndef WEFT_DETAIL_CPU_ROW_H
#define WEFT_DETAIL_CPU_ROW_H

#include "weft/detail/cpu/Lookahead.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// The positions that one call of a kernel computes: a few consecutive vectors.
/// Having several hides the latency of a product, and spreads the cost of
/// reading an operand's `Cell`.
template <class Field> struct Strip {
  static constexpr unsigned kLanes = Field::Vectors::kLanes;
  static constexpr unsigned kVectors =
      kLanes == 16 || Field::Vectors::kIsEmulated ? 2 : 4;
  static constexpr unsigned kWords = kVectors * kLanes;
  static constexpr unsigned kLogWords = std::countr_zero(kWords);
  static_assert(kWords <= Image::kAlignment);
};

/// Prefetches the strip that a loop over `words` reaches a little later. The
/// processor's own prefetcher follows too few streams for a long sum, and stops
/// at each page.
template <class Field, size_t AheadBytes = 512>
WEFT_INLINE void prefetch(const typename Field::Word *words) {
  constexpr size_t kBytes = Strip<Field>::kWords * sizeof(*words);
  const char *ahead = reinterpret_cast<const char *>(words) + AheadBytes;
  unroll<(kBytes + kCacheLine - 1) / kCacheLine>([&](unsigned i) WEFT_LAMBDA {
    __builtin_prefetch(ahead + i * kCacheLine);
  });
}

/// All that a kernel needs to compute one tile of one limb of one task.
template <class Field> struct Row {
  const Field *field;
  const Tile<typename Field::Word> *tile;
  Lookahead *lookahead;
  /// Memory of this thread's own, aligned to a cache line.
  void *scratch;
  /// Plaintexts and permuted operands lie outside the tile, and are found
  /// through `tiling` and `memory`.
  Tiling tiling;
  typename Field::Word *memory;
  /// All of the image's `Cell`s, and the one of this row's operand 0.
  const Cell *cells;
  const Cell *operands;
  /// The bit reversal of each strip's index in a limb.
  const uint16_t *reversedStrips;
};

/// A kernel's `before` and `after`, as loops over whole strips of a tile. The
/// NTTs and conversions are shared between kernels, so they are compiled only
/// once.
template <class Field> struct KernelLoops {
  /// `before` fills `words` with the NTT's input, of bound 2. `after` reads the
  /// result of the NTT or conversion from `words`. For a point-wise kernel,
  /// `after` is its `run`, and ignores `words`.
  struct Half {
    void (*loop)(const Row<Field> &, size_t first, size_t count,
                 typename Field::Word *words, const void *code) = nullptr;
    /// What an interpreter's loop runs. Emitted kernels have none.
    const void *code = nullptr;

    void operator()(const Row<Field> &row, size_t first, size_t count,
                    typename Field::Word *words) const {
      loop(row, first, count, words, code);
    }
  };
  Shape shape = Shape::Pointwise;
  bool isExact = false;
  Half before{};
  Half after{};
  /// The memory that the loops need at `Row::scratch`.
  size_t scratchBytes = 0;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_ROW_H
