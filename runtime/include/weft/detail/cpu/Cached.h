// Removes the prefetches of limbs that a single thread still has in its cache.

#ifndef WEFT_DETAIL_CPU_CACHED_H
#define WEFT_DETAIL_CPU_CACHED_H

#include "weft/detail/cpu/Plan.h"

namespace weft::detail::cpu::inline WEFT_CPU_FLAGS {

/// Simulates an LRU cache of limbs over two evaluations, and drops from the
/// plan each prefetch that hits in the second.
inline void dropCachedFetches(Plan &plan, size_t limbBytes) {
  /// What the L2 of a server's core can be trusted to keep.
  constexpr size_t kCachedBytes = 3 << 19;
  // The cached limbs, most recently used first. Whole limbs are tracked, since
  // the jobs of a chain go through all of their tiles before the next chain
  // starts.
  List<uint32_t> recent;
  auto use = [&](uint32_t limb) {
    size_t age = 0;
    while (age < recent.size() && recent[age] != limb)
      ++age;
    bool isCached = age < recent.size();
    if (!isCached && recent.size() * limbBytes < kCachedBytes)
      recent.push_back(limb);
    for (size_t i = isCached ? age : recent.size() - 1; i != 0; --i)
      recent[i] = recent[i - 1];
    recent[0] = limb;
    return isCached;
  };
  for (Plan::Fetch fetch : plan.fetches)
    use(fetch.limb);

  List<Plan::Fetch> kept;
  for (Plan::Chain &chain : plan.chains) {
    uint32_t next = chain.fetches.first, first = kept.size();
    for (uint32_t i = 0; i < chain.links.count; ++i) {
      uint32_t &count = plan.links[chain.links.first + i].fetches;
      for (uint32_t end = next + count; next != end; ++next)
        if (use(plan.fetches[next].limb))
          --count;
        else
          kept.push_back(plan.fetches[next]);
    }
    chain.fetches = {first, kept.size() - first};
  }
  plan.fetches = std::move(kept);
}

} // namespace weft::detail::cpu::inline WEFT_CPU_FLAGS

#endif // WEFT_DETAIL_CPU_CACHED_H
