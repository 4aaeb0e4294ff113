// A plaintext in a short form: a few values, each repeated over a box of slots.

#ifndef WEFT_CONTRACT_TILES_H
#define WEFT_CONTRACT_TILES_H

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace weft::detail {

/// A diagonal of a convolution has one weight for each channel, repeated over
/// the pixels that the weight applies to. Each such box of slots is a tile.
/// With the strides [4, 1], the tile of value w that starts at slot 5 and has
/// the counts [2, 3] is:
///
///   0 0 0 0
///   0 w w w
///   0 w w w
///   0 0 0 0
///
/// Slots count cyclically, and tiles that overlap add up.
struct Tiles {
  /// The most dimensions that a tile may have.
  static constexpr size_t kMaxRank = 8;

  uint32_t slots = 0;
  /// The distance between neighbouring slots of a tile, in each dimension.
  std::vector<uint32_t> strides{};
  /// For each tile: its first slot, its count in each dimension, and its value.
  std::vector<uint32_t> starts{};
  std::vector<uint32_t> counts{};
  std::vector<double> values{};

  /// Says what makes these fields inconsistent. Empty if nothing does.
  std::string_view findFault() const;

  /// Calls `visit(slot, value)` for each slot of each tile.
  template <class Visit> void forEachSlot(Visit visit) const {
    for (size_t tile = 0; tile < values.size(); ++tile)
      fill(tile, 0, starts[tile], visit);
  }

  /// Halves the slots for as long as the second half of the tiles repeats the
  /// first. A plaintext of fewer slots takes less memory, and is as good.
  void dropRepeats();

  /// Appends the tiles to a program's weights, from which `read` takes them.
  void appendTo(std::vector<double> &weights) const;
  /// Throws `Error` unless sound tiles begin at `offset`.
  static Tiles read(std::span<const double> weights, uint64_t offset,
                    uint32_t slots);

private:
  template <class Visit>
  void fill(size_t tile, size_t dimension, uint32_t slot, Visit &visit) const {
    size_t rank = strides.size();
    if (rank == 0)
      return visit(slot, values[tile]);
    uint32_t stride = strides[dimension];
    for (uint32_t left = counts[tile * rank + dimension]; left != 0; --left) {
      if (dimension + 1 == rank)
        visit(slot, values[tile]);
      else
        fill(tile, dimension + 1, slot, visit);
      slot = (slot + stride) & (slots - 1);
    }
  }
};

} // namespace weft::detail

#endif // WEFT_CONTRACT_TILES_H
