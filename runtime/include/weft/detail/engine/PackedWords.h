// The form in which limbs go to a GPU and back: each residue takes only as many
// bits as its prime has. A stream of inputs is limited by the bandwidth of the
// host's memory, and then of the link, and packing spares both.
//
// A limb is dealt out to eight lanes, so that the host works on whole cache
// lines. Each lane is a string of bits, lowest first. With 50-bit residues:
//
//   lane k holds  |  residue k   | residue k + 8 | residue k + 16 ...
//   in the words  |      word k       |    word k + 8     | ...
//   at bit        0              50   64         100      128
//
// Every degree is a multiple of 8 * 64, so nothing is padded.

#ifndef WEFT_DETAIL_ENGINE_PACKEDWORDS_H
#define WEFT_DETAIL_ENGINE_PACKEDWORDS_H

#include "weft/contract/Kernel.h"

#include <cstddef>

namespace weft::detail {

constexpr uint32_t kPackedLanes = 8;

WEFT_ANYWHERE size_t countPackedWords(size_t degree, uint32_t bits) {
  return degree / 64 * bits;
}

/// Word `index` of a packed limb, whose residue i is `get(i)`.
template <class Get>
WEFT_ANYWHERE uint64_t packWord(uint32_t bits, uint32_t index, Get get) {
  uint32_t lane = index % kPackedLanes, start = index / kPackedLanes * 64;
  uint32_t row = start / bits, cut = start % bits;
  uint64_t word = get(row * kPackedLanes + lane) >> cut;
  for (uint32_t filled = bits - cut; filled < 64; filled += bits)
    word |= get(++row * kPackedLanes + lane) << filled;
  return word;
}

/// The residue at one position of a packed limb.
WEFT_ANYWHERE uint64_t unpackResidue(const uint64_t *words, uint32_t bits,
                                     uint32_t position) {
  uint32_t start = position / kPackedLanes * bits, cut = start % 64;
  words += start / 64 * kPackedLanes + position % kPackedLanes;
  uint64_t residue = words[0] >> cut;
  if (cut + bits > 64)
    residue |= words[kPackedLanes] << (64 - cut);
  return residue & ((uint64_t{1} << bits) - 1);
}

} // namespace weft::detail

#endif // WEFT_DETAIL_ENGINE_PACKEDWORDS_H
