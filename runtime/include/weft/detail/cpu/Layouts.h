// Loads and stores of plaintexts and automorphisms, a vector at a time.

#ifndef WEFT_DETAIL_CPU_LAYOUTS_H
#define WEFT_DETAIL_CPU_LAYOUTS_H

#include "weft/contract/NumberTheory.h"
#include "weft/detail/cpu/Row.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// One strip of a plaintext that is stored without its repeats: position i is
/// in word `i >> shift`. A strip in the second half of a mirrored limb is one
/// of the first half, backwards.
template <class Field> class PeriodicStrip {
  using S = typename Field::Vectors;

public:
  WEFT_INLINE PeriodicStrip(const Row<Field> &row, const Cell &cell,
                            size_t position)
      : shift(cell.extra & ~uint64_t{Cell::kMirrored}) {
    if (cell.extra != shift && position >> (row.tiling.logN - 1) != 0) {
      isBackward = true;
      position ^= (size_t{1} << row.tiling.logN) - Strip<Field>::kWords;
    }
    words = row.memory + cell.word + row.tiling.indexInLimb(position >> shift);
  }

  /// Loads one vector of the strip. It may read up to a vector past the words
  /// that it needs.
  WEFT_INLINE typename S::Vec load(unsigned vector) const {
    if (isBackward)
      vector ^= Strip<Field>::kVectors - 1;
    return S::permute(
        S::load(words + (vector * S::kLanes >> shift)),
        kPermutations[isBackward][shift < S::kLogLanes ? shift : S::kLogLanes]);
  }

  /// Prefetches a later strip. The distance shrinks with the shift, since
  /// repeats make the reading advance more slowly.
  WEFT_INLINE void prefetchNext() const {
    size_t distance = 512 / sizeof(*words) >> shift;
    if (isBackward)
      prefetch<Field, 0>(words - distance - Strip<Field>::kWords);
    else
      prefetch<Field, kCacheLine>(words + distance);
  }

private:
  size_t shift;
  bool isBackward = false;
  const typename S::Word *words;

  static constexpr auto kPermutations = [] {
    std::array<std::array<typename S::Permutation, S::kLogLanes + 1>, 2>
        permutations;
    for (unsigned shift = 0; shift <= S::kLogLanes; ++shift)
      for (unsigned lane = 0; lane < S::kLanes; ++lane) {
        permutations[0][shift].set(lane, lane >> shift);
        permutations[1][shift].set(lane, (S::kLanes - 1 - lane) >> shift);
      }
    return permutations;
  }();
};

/// Loads or stores one strip through an automorphism X -> X^g.
///
/// With the bits of a position reversed, `automorphismSource` maps r to
/// r g + (g >> 1) modulo N, and r has these fields:
///
///   high  | lane | vector in the strip | strip |  low
///
/// In a product, each field depends only on itself and the fields below it. So
/// a strip maps to one strip, and a vector to one vector with its lanes
/// permuted.
template <class Field> class PermutedStrip {
  using S = typename Field::Vectors;
  using Word = typename S::Word;
  using Vec = typename S::Vec;
  static constexpr unsigned kVectors = Strip<Field>::kVectors;
  static constexpr unsigned kWords = Strip<Field>::kWords;
  static constexpr unsigned kLogWords = Strip<Field>::kLogWords;

public:
  WEFT_INLINE PermutedStrip(const Row<Field> &row, const Cell &cell,
                            size_t position) {
    constexpr size_t kStripsAhead = 2048 / (kWords * sizeof(Word));
    unsigned logStrips = row.tiling.logN - kLogWords;
    size_t galois = cell.extra, mask = (size_t{1} << logStrips) - 1;
    auto imageOf = [&](size_t strip) WEFT_LAMBDA {
      return row.reversedStrips[strip] * galois + (galois >> 1);
    };
    auto addressOf = [&](size_t image) WEFT_LAMBDA {
      return row.memory + cell.word +
             row.tiling.indexInLimb(row.reversedStrips[image & mask] * kWords);
    };

    size_t strip = position >> kLogWords, image = imageOf(strip);
    words = addressOf(image);
    moves =
        &kMoves[(galois % kWords / 2 * kWords + (image >> logStrips) % kWords) *
                kVectors];
    prefetch<Field, 0>(addressOf(imageOf((strip + kStripsAhead) & mask)));
  }

  WEFT_INLINE Vec load(unsigned vector) const {
    Move move = moves[vector];
    return S::permute(S::load(words + move.word),
                      kPermutations<false>[move.permutation]);
  }
  WEFT_INLINE void store(unsigned vector, Vec v) const {
    Move move = moves[vector];
    S::store(words + move.word,
             S::permute(v, kPermutations<true>[move.permutation]));
  }

private:
  struct Move {
    uint8_t word, permutation;
  };

  /// Where each vector of a strip goes: its first word in the other strip, and
  /// the index of its lanes' permutation. The table is indexed by g modulo
  /// kWords, by the overflow of the product out of the strip field, and by the
  /// vector.
  static constexpr auto kMoves = [] {
    constexpr unsigned kLanes = S::kLanes, kLog = kLogWords - S::kLogLanes;
    std::array<Move, kWords / 2 * kWords * kVectors> moves = {};
    for (unsigned i = 0; i < moves.size(); ++i) {
      unsigned g = i / (kWords * kVectors) * 2 + 1;
      unsigned image = reverseBits(i, kLog) * g + i / kVectors;
      moves[i].word = reverseBits(image, kLog) * kLanes;
      moves[i].permutation =
          g % kLanes / 2 * kLanes + image / kVectors % kLanes;
    }
    return moves;
  }();

  /// The permutation of the lanes, for each odd g modulo kLanes and each
  /// overflow of the product into the lane field.
  template <bool IsStore>
  static constexpr auto kPermutations = [] {
    constexpr unsigned kLanes = S::kLanes, kLog = S::kLogLanes;
    std::array<typename S::Permutation, (kLanes + 1) / 2 * kLanes> permutations;
    for (unsigned i = 0; i < permutations.size(); ++i)
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        unsigned g = i / kLanes * 2 + 1;
        unsigned image = reverseBits(reverseBits(lane, kLog) * g + i, kLog);
        permutations[i].set(IsStore ? image : lane, IsStore ? lane : image);
      }
    return permutations;
  }();

  const Move *moves;
  Word *words;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_LAYOUTS_H
