// Packs whole limbs on the host, in the form of PackedWords.h.

#ifndef WEFT_DETAIL_ENGINE_BITPACKING_H
#define WEFT_DETAIL_ENGINE_BITPACKING_H

#include "weft/detail/engine/Engine.h"
#include "weft/detail/engine/PackedWords.h"

#include <span>

namespace weft::detail {

/// Whether stores go through the caches. Uncached stores need not first read
/// the cache lines that they replace.
enum class Stores : uint8_t { Cached, Uncached };

/// Packs a whole limb at the speed of the host's memory. Both arrays must be
/// aligned as `new` aligns them.
void packLimb(std::span<const uint64_t> residues, uint32_t bits,
              uint64_t *words, Stores stores = Stores::Cached);
/// The inverse of `packLimb`, with uncached stores.
void unpackLimb(const uint64_t *words, uint32_t bits,
                std::span<uint64_t> residues);

/// Gives each limb its place in a packed buffer. `limbs` has those of all
/// instances, one instance after another.
PackedLimbs layOutPacked(std::span<const LimbAddress> limbs, uint32_t instances,
                         std::span<const uint64_t> primes, size_t degree);

} // namespace weft::detail

#endif // WEFT_DETAIL_ENGINE_BITPACKING_H
