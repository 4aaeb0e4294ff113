// The cost model for choosing layouts, before the ring and the primes are
// known.

#ifndef WEFT_PACKING_PACKINGCOSTS_H
#define WEFT_PACKING_PACKINGCOSTS_H

#include "weft/Cost/Cost.h"

namespace weft::packing {

/// Costs are in units of one rotation that shares no work. Only ratios matter.
class PackingCosts {
public:
  explicit PackingCosts(Target target);

  /// The cost of consuming a level: a rescale, and one more limb in all earlier
  /// work.
  static constexpr double kLevel = 3;
  static constexpr double kProduct = 1.25;
  /// Guesses at the cost and depth of a non-linear function, whose degree is
  /// not known yet.
  static constexpr double kMap = 16;
  static constexpr unsigned kMapLevels = 6;
  /// The cost of holding, adding or sending one ciphertext.
  static constexpr double kCiphertext = 0.03;
  /// A program with more levels than this bootstraps, so its modulus stops
  /// growing.
  static constexpr double kMostLevels = 30;

  /// The cost of the baby and giant steps of several linear transforms of one
  /// ciphertext. `diagonals` has the number of rotated diagonals of each, and
  /// `distinct` is the number of different offsets among them.
  double ofRotations(ArrayRef<size_t> diagonals, size_t distinct) const;
  double ofPlaintext(uint32_t slots) const;
  /// A measure of the run time of a whole program: `cost`, scaled by the ring
  /// dimension and the limbs that its levels and slots are likely to need.
  static double ofProgram(double cost, double levels, uint32_t slots);

private:
  RotationCosts costs;
  double unit;
};

} // namespace weft::packing

#endif // WEFT_PACKING_PACKINGCOSTS_H
