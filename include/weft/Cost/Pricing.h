// Prices a whole program, in whichever representation its ring is for.

#ifndef WEFT_COST_PRICING_H
#define WEFT_COST_PRICING_H

#include "weft/Cost/ArithmeticChoice.h"
#include "weft/Params/Presets.h"

namespace weft {

struct ProgramPrice {
  /// The predicted time of one evaluation. Infinite if big integers of this
  /// size cannot be multiplied, because the ring has too few primes.
  double microseconds = 0;
  uint64_t keyBytes = 0;

  /// The time, plus a penalty for each gigabyte of keys. Plans are compared by
  /// this, since a client must make its keys and upload them.
  double withKeyPenalty() const;
};

/// The price of `workload` with the fastest key switching whose keys fit in
/// `maxKeyBytes` (0 for no bound), or else with the smallest keys. `ring` is
/// the ring of a plan. Gives nothing if it has no room for the special primes.
std::optional<ProgramPrice> priceProgram(const Workload &workload,
                                         const Ring &ring, Target target,
                                         const GadgetRequest &request,
                                         uint64_t maxKeyBytes);

using ArithmeticPrices = SmallVector<std::pair<double, rt::Arithmetic>>;

/// The microseconds of one multiplication at the top level in each arithmetic,
/// for the ring of an rns module. Gives nothing for residues, whose primes
/// already fix the word size.
std::optional<ArithmeticPrices> priceArithmetics(const Ring &ring,
                                                 Target target, Gpu gpu);

} // namespace weft

#endif // WEFT_COST_PRICING_H
