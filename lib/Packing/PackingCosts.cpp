#include "weft/Packing/PackingCosts.h"

#include "weft/contract/Security.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace weft::packing {

/// The slot count of a typical ring.
constexpr double kUsualSlots = 8192;
/// The bits that a level adds to log PQ, including its share of the special
/// primes.
constexpr double kLevelBits = 42;

PackingCosts::PackingCosts(Target target)
    : costs(RotationCosts::beforePlanning(target, /*isHoisted=*/true)
                .sparingKeys()),
      unit(costs.ofSteps(1, 1) - costs.ofSteps(1, 0)) {}

double PackingCosts::ofRotations(ArrayRef<size_t> diagonals,
                                 size_t distinct) const {
  if (distinct == 0)
    return 0;
  // Try each split into baby and giant steps. The half rotation at the end is
  // for the ModDown of the results, which every split needs.
  double best = costs.ofSteps(distinct, 0);
  for (size_t babies = 1; babies < distinct; babies *= 2) {
    size_t giants = 0;
    for (size_t count : diagonals)
      giants += std::min(count, distinct / (babies + 1));
    best = std::min(best, costs.ofSteps(babies, giants));
  }
  return best / unit + 0.5;
}

double PackingCosts::ofPlaintext(uint32_t slots) const {
  // A key product does about six plaintext products' worth of arithmetic, and
  // streams six whole limbs. Its cost here is doubled to discourage rotation
  // keys, hence the 12.
  double keyProduct = costs.ofSteps(2, 0) - costs.ofSteps(1, 0);
  return keyProduct / unit * (1 + slots / kUsualSlots) / 12;
}

double PackingCosts::ofProgram(double cost, double levels, uint32_t slots) {
  levels = std::min(levels, kMostLevels) + 1.5;
  unsigned logN = std::max(rt::kMinLogN, llvm::Log2_32(slots) + 1);
  while (logN < 16 && rt::maxModulusBits(128, logN) < kLevelBits * levels)
    ++logN;
  return std::ldexp(cost * levels * logN, logN);
}

} // namespace weft::packing
