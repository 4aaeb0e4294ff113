// What each primitive of CKKS costs, and how large a key is. Code that counts
// a program only names the primitives that the program performs.

#ifndef WEFT_COST_PRIMITIVES_H
#define WEFT_COST_PRIMITIVES_H

#include "weft/Params/Ring.h"
#include "llvm/Support/MathExtras.h"

namespace weft {

/// The most limbs that a basis conversion may read and still be fused into the
/// NTT after it. It is the default of `--rns-fuse=max-conversion`.
constexpr unsigned kMaxFusedConversion = 3;

/// An amount of work, in operations on whole limbs of N words.
struct Work {
  /// NTTs and inverse NTTs.
  double transforms = 0;
  /// Point-wise products. A sum of them needs only one modular reduction.
  double products = 0;
  /// Limbs loaded or stored that are likely in a cache, because a recent kernel
  /// wrote them or the next one reads them.
  double moved = 0;
  /// Limbs of keys and plaintexts, which come from main memory.
  double streamed = 0;
  /// Kernel launches that run one after another.
  double launches = 0;

  Work &operator+=(const Work &other) {
    transforms += other.transforms;
    products += other.products;
    moved += other.moved;
    streamed += other.streamed;
    launches += other.launches;
    return *this;
  }
  Work operator*(double count) const {
    return {transforms * count, products * count, moved * count,
            streamed * count, launches * count};
  }
};

/// Extends a polynomial of `from` limbs by `to` more: inverse NTTs, a basis
/// conversion, and NTTs. A ModUp does this once for each digit.
inline Work getExtensionWork(double from, double to) {
  bool isFused = from <= kMaxFusedConversion;
  return {.transforms = from + to,
          .products = from * to + from + to,
          .moved = 3 * from + (isFused ? 1 : 3) * to,
          .launches = isFused ? 2.0 : 3.0};
}

/// A ModDown or a rescale of one polynomial: a division by the `leaving` primes
/// whose result has `remaining` limbs.
inline Work getDivisionWork(double leaving, double remaining) {
  Work work = getExtensionWork(leaving, remaining);
  work += {.products = 2 * remaining, .moved = remaining};
  return work;
}

/// The inner product of `digits` extended digits, each of `limbs` limbs, with
/// both halves of a key.
inline Work getKeyProductWork(double limbs, double digits) {
  double terms = limbs * digits;
  return {.products = 2 * (terms + limbs),
          .moved = terms + 2 * limbs,
          .streamed = 2 * terms};
}

/// One addition, product or automorphism of a polynomial of `limbs` limbs.
inline Work getPointwiseWork(double limbs) {
  return {.products = limbs, .moved = limbs};
}

/// `--rns-hoist` places ModDowns before the special primes are chosen, so it
/// needs costs that hold for any gadget. The unit is what a point-wise
/// operation costs extra when it also covers the special primes. A ModDown
/// transforms every limb, so it costs far more.
constexpr int64_t kRelativeModDownCost = 64;
/// What a rescale costs extra, in the same unit, if it also divides by P: its
/// basis conversion then reads the special limbs as well.
constexpr int64_t kRelativeMergedModDownCost = 16;
/// What a product with a layer's weights costs extra, in the same unit. The
/// weights must then be stored for the special primes too, and they are a third
/// of a network's memory.
constexpr int64_t kRelativeRaisedWeightsCost = 8;

/// Relinearizations are also placed before there is a gadget. This is the cost
/// of one, where a point-wise operation on one more polynomial costs 1.
constexpr int64_t kRelativeKeySwitchCost = 64;

/// Bootstraps too are placed before there is a gadget. This is roughly the cost
/// of one, in key switches at a high level: SubSum, the two DFTs, and EvalMod,
/// which runs twice for complex slots.
inline double countBootstrapSwitches(unsigned logN, uint32_t slots,
                                     bool isReal) {
  double layers = llvm::Log2_32(slots);
  double subSum = logN - 1 - layers;
  double transforms = 3 + 1.7 * layers;
  return subSum + transforms + (isReal ? 14 : 28);
}

inline uint64_t getLimbBytes(const Ring &ring) {
  return uint64_t{ring.word / 8} << ring.logN;
}

/// The size in memory of a key-switching key. It has two polynomials of `limbs`
/// limbs, special ones included, for each digit.
inline uint64_t getKeyBytes(const Ring &ring, uint64_t digits, uint64_t limbs) {
  return 2 * digits * limbs * getLimbBytes(ring);
}

} // namespace weft

#endif // WEFT_COST_PRIMITIVES_H
