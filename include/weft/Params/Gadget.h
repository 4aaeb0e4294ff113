// The digits and special primes of hybrid key switching.

#ifndef WEFT_PARAMS_GADGET_H
#define WEFT_PARAMS_GADGET_H

#include "weft/Params/Ring.h"

namespace weft {

struct Gadget {
  SmallVector<Basis> digits;
  Basis special;

  /// The digits cut to a level, without those that become empty.
  SmallVector<Basis> digitsOf(BasisRef level) const;
};

/// The least ratio of the special modulus P to a digit's modulus. The noise
/// model assumes it, so that any dnum meets the precision that was planned.
constexpr double kMinSpecialRatio = 0.9;

/// Splits `basis` into `dnum` digits, from 1 to its size, and adds their
/// special primes to the ring. Without any digit it adds one small prime, which
/// public-key encryption needs. Fails, and leaves the ring alone, if security
/// has no room for them.
std::optional<Gadget> addGadget(Ring &ring, BasisRef basis, unsigned dnum);

} // namespace weft

#endif // WEFT_PARAMS_GADGET_H
