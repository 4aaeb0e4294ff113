#include "weft/Params/Gadget.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace weft {

SmallVector<Basis> Gadget::digitsOf(BasisRef level) const {
  SmallVector<Basis> cut;
  for (const Basis &digit : digits)
    if (Basis part = intersect(digit, level); !part.empty())
      cut.push_back(std::move(part));
  return cut;
}

/// Adds `count` primes, as large as the word and security allow.
static bool addLargestPrimes(Ring &ring, unsigned count) {
  for (; count > 0; --count) {
    std::optional<uint64_t> prime =
        ring.findPrimeBelow(ring.spareBits() / count);
    if (!prime)
      return false;
    ring.primes.push_back(*prime);
  }
  return true;
}

std::optional<Gadget> addGadget(Ring &ring, BasisRef basis, unsigned dnum) {
  Gadget gadget;
  // Enough to divide the noise of a public key down to that of a rounding.
  double neededBits = 12;
  for (unsigned left = dnum; !basis.empty(); --left) {
    size_t size = llvm::divideCeil(basis.size(), left);
    gadget.digits.emplace_back(basis.take_front(size));
    basis = basis.drop_front(size);
    neededBits =
        std::max(neededBits, modulusBits(ring.primes, gadget.digits.back()) +
                                 std::log2(kMinSpecialRatio));
  }

  // The primes that are left may be too small for the least count to do.
  for (unsigned count = std::ceil(neededBits / ring.primeBits());
       neededBits <= ring.spareBits(); ++count) {
    Ring extended = ring;
    if (!addLargestPrimes(extended, count))
      break;
    gadget.special = makeBasis(ring.primes.size(), extended.primes.size());
    if (modulusBits(extended.primes, gadget.special) >= neededBits) {
      ring = std::move(extended);
      return gadget;
    }
  }
  return std::nullopt;
}

} // namespace weft
