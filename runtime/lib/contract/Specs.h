// Look-ups in a signature: its inputs, outputs and keys.

#ifndef WEFT_RUNTIME_LIB_CONTRACT_SPECS_H
#define WEFT_RUNTIME_LIB_CONTRACT_SPECS_H

#include "weft/contract/Signature.h"

#include <span>
#include <string>

namespace weft::detail {

/// These three throw if the program has no input or output of that index.
const ValueSpec &inputSpec(const Signature &signature, size_t index);
const ValueSpec &outputSpec(const Signature &signature, size_t index);
const TensorSpec &publicInputSpec(const Signature &signature, size_t index);

size_t elementCount(const TensorSpec &spec);

/// The error that `Packing::compute` would give for a layout of `count` slots,
/// as far as it shows without running the layout. Empty if there is none.
std::string checkLayout(std::span<const int64_t> shape,
                        const SlotLayout &layout, uint64_t count);

/// Which element of the encoded tensor each slot holds. Throws unless every
/// element is in some slot.
Packing packingOf(const ValueSpec &spec);

/// All primes of a key: its special primes, and then those of its digits.
Basis basisOf(const KeySpec &key);

} // namespace weft::detail

#endif // WEFT_RUNTIME_LIB_CONTRACT_SPECS_H
