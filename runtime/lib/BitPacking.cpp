#include "weft/detail/BitPacking.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace weft::detail {
namespace {

using Pair = uint64_t __attribute__((vector_size(16)));

Pair load(const uint64_t *words) {
  Pair pair;
  std::memcpy(&pair, words, sizeof(pair));
  return pair;
}

template <Stores Kind> void store(uint64_t *words, Pair pair) {
#ifdef __SSE2__
  if constexpr (Kind == Stores::Uncached) {
    _mm_stream_si128(reinterpret_cast<__m128i *>(words), __m128i(pair));
    return;
  }
#endif
  std::memcpy(words, &pair, sizeof(pair));
}

/// Puts uncached stores before any later one, such as the release of a lock.
void finishStores() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

/// Calls `visit` with the first lane of each pair.
template <class Visit> WEFT_INLINE void forEachPair(Visit visit) {
#pragma GCC unroll 4
  for (uint32_t lane = 0; lane < kPackedLanes; lane += 2)
    visit(lane);
}

template <Stores Kind>
void pack(std::span<const uint64_t> residues, uint32_t bits, uint64_t *words) {
  // A core fetches several pages at once faster than one.
  constexpr size_t kMostParts = 4;
  size_t length =
      std::max(residues.size() / kMostParts, size_t{64} * kPackedLanes);
  size_t parts = residues.size() / length;
  size_t packedLength = countPackedWords(length, bits);
  std::array<std::array<Pair, kPackedLanes / 2>, kMostParts> begun{};
  uint32_t filled = 0;
  for (size_t row = 0; row < length; row += kPackedLanes) {
    bool fills = filled + bits >= 64;
    for (size_t part = 0; part < parts; ++part)
      forEachPair([&](uint32_t lane) {
        Pair x = load(&residues[part * length + row + lane]);
        Pair &word = begun[part][lane / 2];
        word |= x << filled;
        if (fills) {
          store<Kind>(words + part * packedLength + lane, word);
          word = x >> (64 - filled);
        }
      });
    words += fills ? kPackedLanes : 0;
    filled = (filled + bits) % 64;
  }
}

template <Stores Kind>
void unpack(const uint64_t *words, uint32_t bits,
            std::span<uint64_t> residues) {
  uint64_t mask = (uint64_t{1} << bits) - 1;
  uint32_t cut = 0;
  for (size_t row = 0; row < residues.size(); row += kPackedLanes) {
    forEachPair([&](uint32_t lane) {
      Pair x = load(words + lane) >> cut;
      if (cut + bits > 64)
        x |= load(words + kPackedLanes + lane) << (64 - cut);
      store<Kind>(&residues[row + lane], x & mask);
    });
    words += cut + bits >= 64 ? kPackedLanes : 0;
    cut = (cut + bits) % 64;
  }
}

} // namespace

void packLimb(std::span<const uint64_t> residues, uint32_t bits,
              uint64_t *words, Stores stores) {
  using enum Stores;
  (stores == Cached ? pack<Cached> : pack<Uncached>)(residues, bits, words);
  finishStores();
}

void unpackLimb(const uint64_t *words, uint32_t bits,
                std::span<uint64_t> residues, Stores stores) {
  using enum Stores;
  (stores == Cached ? unpack<Cached> : unpack<Uncached>)(words, bits, residues);
  finishStores();
}

PackedLimbs layOutPacked(std::span<const LimbAddress> limbs, uint32_t instances,
                         std::span<const uint64_t> primes, size_t degree) {
  PackedLimbs packed;
  size_t words = 0;
  for (const LimbAddress &limb : limbs) {
    auto bits = static_cast<uint32_t>(std::bit_width(primes[limb.prime]));
    packed.limbs.push_back({limb, bits, words});
    words += countPackedWords(degree, bits);
  }
  packed.limbsEach = limbs.size() / instances;
  packed.wordsEach = words / instances;
  return packed;
}

} // namespace weft::detail
