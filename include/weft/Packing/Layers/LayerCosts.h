// The cost model for layers, before the ring and the primes are known.

#ifndef WEFT_PACKING_LAYERS_LAYERCOSTS_H
#define WEFT_PACKING_LAYERS_LAYERCOSTS_H

#include "weft/Packing/PackingCosts.h"

namespace weft::packing {

/// Costs are in the unit of `PackingCosts`: one rotation that shares no work.
class LayerCosts {
public:
  /// `bootstraps` says whether the program is deep enough to need them.
  explicit LayerCosts(Target target, bool bootstraps = false);

  /// The cost of a rotation key, which the client makes and uploads, and the
  /// server holds.
  static constexpr double kKey = 4;
  /// The cost of a ciphertext that the client encrypts or decrypts, and sends
  /// or receives.
  static constexpr double kPort = 2;
  /// The cost of a round of rotations that must wait for the round before.
  static constexpr double kRound = 0.5;

  /// The cost of some rotations, of which those of one ciphertext share a
  /// ModUp.
  double ofRotations(double rotations, double modUps) const {
    return rotations * keyProduct + modUps * (1 - keyProduct);
  }
  /// The cost of a product with a plaintext of this period, and of its memory.
  static double ofPlaintext(uint32_t slots);
  /// What one ciphertext of this period pays for each level that it consumes:
  /// a rescale, and a share of a bootstrap.
  double ofLevel(uint32_t slots) const;

private:
  /// The share of a rotation that is its key product.
  double keyProduct;
  bool bootstraps;
};

} // namespace weft::packing

#endif // WEFT_PACKING_LAYERS_LAYERCOSTS_H
