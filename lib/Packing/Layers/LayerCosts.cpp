#include "weft/Packing/Layers/LayerCosts.h"

namespace weft::packing {

/// Programs of layers are large, so they are priced in a large ring, at a level
/// in the middle of those that a bootstrap leaves.
constexpr unsigned kUsualLogN = 16;
constexpr unsigned kUsualPrimes = 12;
constexpr double kUsualSlots = 1 << (kUsualLogN - 1);
/// A bootstrap of all slots takes as long as about 100 rotations at that level,
/// and leaves about 14 levels.
constexpr double kBootstrapShare = 100.0 / 14;

LayerCosts::LayerCosts(Target target, bool bootstraps)
    : bootstraps(bootstraps) {
  Ring ring{.logN = kUsualLogN, .primes = {}, .word = 32};
  while (ring.primes.size() < kUsualPrimes)
    ring.primes.push_back(*ring.findPrimeBelow(ring.primeBits()));
  // A baby step is also stored, and read again by each of its products, so its
  // key product counts twice.
  RotationCosts costs =
      RotationCosts(target, ring, /*isHoisted=*/true).sparingKeys();
  keyProduct = (costs.ofSteps(2, 0) - costs.ofSteps(1, 0)) /
               (costs.ofSteps(1, 1) - costs.ofSteps(1, 0));
}

double LayerCosts::ofPlaintext(uint32_t slots) {
  // Streaming a whole plaintext takes a twentieth of a rotation. It counts four
  // times, since plaintexts are most of a network's memory and loading time.
  return PackingCosts::kCiphertext + 0.01 + 0.2 * slots / kUsualSlots;
}

double LayerCosts::ofLevel(uint32_t slots) const {
  // Each halving of the slots takes about 4% off a bootstrap.
  double share = kBootstrapShare * (1 + 0.04 * std::log2(slots / kUsualSlots));
  return 0.3 + (bootstraps ? share : 0);
}

} // namespace weft::packing
