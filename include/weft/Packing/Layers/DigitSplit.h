// Splits the offsets of a layer's diagonals into baby and giant steps, by their
// digits. weft/Cost/StepSplit.h explains those steps.
//
// A layout gives each axis some bits of the slot number, so an offset is a sum
// of small moves along the axes. In a 3x3 convolution of 16 channels of 32x32:
//
//   bits    13 12 11 10 | 9 8 7 6 5 | 4 3 2 1 0
//   move    channel     | row       | column
//           0 to 15     | -1, 0, 1  | -1, 0, 1        144 offsets
//
// Each run of bits is a signed digit, and goes to one of four rounds of
// rotations. With rows and columns as baby steps and channels as giant steps,
// there are 8 + 15 rotations and as many keys. If the channel's low and high
// two bits go to the two giant rounds, there are still 8 + 15 rotations, but
// only 8 + 3 + 3 keys.

#ifndef WEFT_PACKING_LAYERS_DIGITSPLIT_H
#define WEFT_PACKING_LAYERS_DIGITSPLIT_H

#include "weft/Packing/Layers/LayerCosts.h"

#include <array>

namespace weft::packing {

/// The offsets by which a layer moves data, which are all that its rotations
/// depend on.
struct LayerOffsets {
  /// For each set of offsets, how many ciphertexts have it.
  using Sets = std::map<std::vector<uint32_t>, uint32_t>;

  /// Estimates the cost of the rotations in closed form, as if the offsets
  /// split evenly.
  double estimateCost(const LayerCosts &costs) const;
  auto operator<=>(const LayerOffsets &) const = default;

  /// The slots of the ciphertexts that are rotated.
  uint32_t slots = 1;
  /// Offsets count modulo this number, which divides `slots`.
  uint32_t period = 1;
  /// The offsets that leave each input, and those that reach each output.
  Sets inputs{}, outputs{};
  bool allowsGiantSteps = true;
};

class DigitSplit {
public:
  /// The input is rotated by its first baby steps, and those rotations by their
  /// second. Sums of products are rotated by their first giant steps, and sums
  /// of those by their second.
  enum Round { FirstBaby, SecondBaby, FirstGiant, SecondGiant, NumRounds };
  using Masks = std::array<uint32_t, NumRounds>;

  /// `masks` has the bits of each round. Together they are all bits of an
  /// offset.
  explicit DigitSplit(Masks masks);

  /// The splits of all of a program's layers, which are chosen together so that
  /// they share rotation keys.
  static std::vector<DigitSplit> choose(ArrayRef<LayerOffsets> layers,
                                        const LayerCosts &costs);

  /// The part of `offset` that falls to `round`. The parts add up to `offset`,
  /// modulo its period.
  int32_t getStep(Round round, uint32_t offset) const {
    return ((offset + bias) & masks[round]) - (bias & masks[round]);
  }
  const Masks &getMasks() const { return masks; }

private:
  Masks masks;
  /// Makes each digit non-negative. A digit of two bits goes from -1 to 2, and
  /// so has the bias 1.
  uint32_t bias = 0;
};

} // namespace weft::packing

#endif // WEFT_PACKING_LAYERS_DIGITSPLIT_H
