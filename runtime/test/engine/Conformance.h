// Compares any engine, bit for bit, with plain scalar arithmetic.

#ifndef WEFT_TEST_ENGINE_CONFORMANCE_H
#define WEFT_TEST_ENGINE_CONFORMANCE_H

#include "weft/detail/engine/Engine.h"

#include <string>

namespace weft::detail::conformance {

struct Subject {
  /// Makes an engine of the `Kernels` in Kernels.h.
  EngineMaker makeEngine;
  unsigned logN = 0;
  /// The largest primes tried are the last ones below 2 to this power.
  unsigned primeBits = 0;
  /// Whether to sweep sums up to 70 terms and conversions up to 64 limbs,
  /// which takes the oracle about ten times as long.
  bool isThorough = logN <= 10;
};

/// A line for each limb that the engine gets wrong; empty if it conforms.
std::string findFaults(const Subject &subject);

/// A line for each fault in the times or the outputs of `timeLaunches`.
std::string findTimingFaults(const Subject &subject);

} // namespace weft::detail::conformance

#endif // WEFT_TEST_ENGINE_CONFORMANCE_H
