// Loads and stores of plaintexts and automorphisms, a vector at a time.

#ifndef WEFT_DETAIL_CPU_LAYOUTS_H
#define WEFT_DETAIL_CPU_LAYOUTS_H

#include "weft/detail/NumberTheory.h"
#include "weft/detail/cpu/Row.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// Reads a limb whose position i is in word `i >> shift`.
template <class Field> class PeriodicLayout {
  using S = typename Field::Vectors;

public:
  /// Reads up to a vector past the word that it needs.
  WEFT_INLINE static typename S::Vec load(const typename S::Word *memory,
                                          const Slot &slot, size_t position) {
    size_t shift = slot.extra;
    return S::permute(S::load(memory + slot.word + (position >> shift)),
                      kPatterns[shift < S::kLogLanes ? shift : S::kLogLanes]);
  }

private:
  static constexpr auto kPatterns = [] {
    std::array<typename S::Pattern, S::kLogLanes + 1> patterns;
    for (unsigned shift = 0; shift <= S::kLogLanes; ++shift)
      for (unsigned lane = 0; lane < S::kLanes; ++lane)
        patterns[shift].set(lane, lane >> shift);
    return patterns;
  }();
};

/// Where `automorphismSource` takes the positions of one strip.
///
/// With their bits reversed, it maps position r to r g + (g >> 1) modulo N.
/// From the lowest, the bits of r then give a strip, a vector and a lane, and
/// each part of the image depends only on the same part of r and those below
/// it.
template <class Field> class PermutedStrip {
  using S = typename Field::Vectors;
  using Word = typename S::Word;
  using Vec = typename S::Vec;
  static constexpr unsigned kVectors = Strip<Field>::kVectors;

public:
  WEFT_INLINE PermutedStrip(const Row<Field> &row, const Slot &slot,
                            size_t position)
      : galois(slot.extra) {
    constexpr unsigned kLogWords = Strip<Field>::kLogWords;
    unsigned logStrips = row.logN - kLogWords;
    size_t image =
        row.reversedStrips[position >> kLogWords] * galois + (galois >> 1);
    size_t strip = row.reversedStrips[image & ((size_t{1} << logStrips) - 1)];
    words = row.memory + slot.word + (strip << kLogWords);
    carry = image >> logStrips;
  }

  WEFT_INLINE Vec load(unsigned vector) const {
    size_t image = imageOf(vector);
    return S::permute(S::load(address(image)), pattern<false>(image));
  }
  WEFT_INLINE void store(unsigned vector, Vec v) const {
    size_t image = imageOf(vector);
    S::store(address(image), S::permute(v, pattern<true>(image)));
  }

private:
  /// For each odd g modulo kLanes, and each carry into the lane's bits.
  template <bool IsStore>
  static constexpr auto kPatterns = [] {
    constexpr unsigned kLanes = S::kLanes, kLog = S::kLogLanes;
    std::array<typename S::Pattern, (kLanes + 1) / 2 * kLanes> patterns;
    for (unsigned i = 0; i < patterns.size(); ++i)
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        unsigned g = i / kLanes * 2 + 1;
        unsigned image = reverseBits(reverseBits(lane, kLog) * g + i, kLog);
        patterns[i].set(IsStore ? image : lane, IsStore ? lane : image);
      }
    return patterns;
  }();

  WEFT_INLINE static size_t reverseVector(size_t vector) {
    static_assert(kVectors == 2 || kVectors == 4);
    return kVectors == 2 ? vector & 1 : (vector & 1) << 1 | (vector >> 1 & 1);
  }
  WEFT_INLINE size_t imageOf(unsigned vector) const {
    return reverseVector(vector) * galois + carry;
  }
  WEFT_INLINE Word *address(size_t image) const {
    return words + reverseVector(image) * S::kLanes;
  }
  template <bool IsStore> WEFT_INLINE const auto &pattern(size_t image) const {
    return kPatterns<IsStore>[galois % S::kLanes / 2 * S::kLanes +
                              image / kVectors % S::kLanes];
  }

  size_t galois;
  size_t carry;
  Word *words;
};

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_LAYOUTS_H
