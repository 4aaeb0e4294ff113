// The entries of an engine's tables, which a GPU's kernels read too.

#ifndef WEFT_DETAIL_ENGINE_CELL_H
#define WEFT_DETAIL_ENGINE_CELL_H

#include <cstdint>

namespace weft::detail {

/// One entry of an image's table: an operand, resolved for one prime. By the
/// operand's `Access`, `word` and `extra` are:
///
///   Direct                  an offset in words into the engine's memory
///   Periodic                an offset; a position's shift, and maybe kMirrored
///   PermutedLoad            an offset; g, to load at automorphismSource(i, g)
///   PermutedStore           an offset; g, to store at automorphismSource(i, g)
///   Addend, (Lift)Factor    a canonical residue
///   Terms                   the index of its first `Cell`; their number
///   Conversion              the index of its `Cell`s; the number of sources
///   Digits .. Summands      as a conversion
///   Carry                   the index of its table
///
/// A conversion has two `Cell`s for each source limb, and one more:
///
///   | offset, estimate | Q / q_0 | offset, estimate | Q / q_1 | ... | -Q |
///
/// An estimate is a `QuotientEstimate`, as `shift << 32 | reciprocal`. Summands
/// have no weights, and only those of an exact conversion have estimates. The
/// rows of a carry's task share their summands' `Cell`s.
struct alignas(16) Cell {
  /// Marks the shift of a limb that `LimbAddress::isMirrored`.
  static constexpr uint32_t kMirrored = uint32_t{1} << 31;

  uint64_t word = 0;
  uint64_t extra = 0;
};

/// A limb in an engine's memory. Position i is in word `i >> shift`.
struct LimbAddress {
  uint64_t offset = 0;
  uint32_t prime = 0;
  uint32_t shift = 0;
  /// Whether only the first half of the words is stored, since position
  /// N - 1 - i equals position i. The two are the values at a root of unity and
  /// at its inverse, so that holds for any plaintext of real slots.
  bool isMirrored = false;
};

/// A limb in a buffer of packed residues.
struct PackedLimb {
  LimbAddress address;
  uint32_t bits = 0;
  /// The index of the limb's first word in the buffer.
  uint64_t start = 0;
};

} // namespace weft::detail

#endif // WEFT_DETAIL_ENGINE_CELL_H
