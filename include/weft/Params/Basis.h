// Sets of primes, as ascending indices into a ring's list.

#ifndef WEFT_PARAMS_BASIS_H
#define WEFT_PARAMS_BASIS_H

#include "weft/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace weft {

using Basis = SmallVector<uint32_t, 8>;
using BasisRef = ArrayRef<uint32_t>;

/// More than any secure ring holds, and a bound on insecure ones.
constexpr uint32_t kMaxPrimes = 512;

/// The indices from `begin` up to, but without, `end`.
Basis makeBasis(uint32_t begin, uint32_t end);

Basis unite(BasisRef lhs, BasisRef rhs);
Basis intersect(BasisRef lhs, BasisRef rhs);
Basis subtract(BasisRef lhs, BasisRef rhs);
bool includes(BasisRef whole, BasisRef part);

/// The position of `prime` in a basis that has it.
size_t positionOf(BasisRef basis, uint32_t prime);

/// The maximal runs of consecutive indices.
SmallVector<BasisRef> splitIntoRuns(BasisRef basis);

/// log2 of a product of primes.
double modulusBits(ArrayRef<uint64_t> primes);
double modulusBits(ArrayRef<uint64_t> primes, BasisRef basis);

/// The product of a basis's primes modulo `q`.
uint64_t productMod(ArrayRef<uint64_t> primes, BasisRef basis, uint64_t q);

} // namespace weft

#endif // WEFT_PARAMS_BASIS_H
