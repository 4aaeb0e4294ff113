// Prices key switching, rescaling and point-wise work on a target.

#ifndef WEFT_ANALYSIS_COST_H
#define WEFT_ANALYSIS_COST_H

#include "weft/Params/Gadget.h"
#include "weft/Params/Target.h"

#include <map>

namespace weft {

/// The most limbs that a conversion may read and still be fused into its NTT.
constexpr unsigned kMaxFusedConversion = 3;

/// Work in whole limbs.
struct Work {
  double transforms = 0;
  /// Products that are summed before they are reduced.
  double products = 0;
  /// Limbs loaded or stored that a recent kernel made or the next one needs.
  double moved = 0;
  /// Limbs of keys, which come from main memory.
  double streamed = 0;
  /// Kernels that run one after another.
  double launches = 0;

  Work &operator+=(const Work &other);
  Work operator*(double count) const;
};

/// The description of a target, for one word size. Times are in nanoseconds.
struct Machine {
  double butterfly;
  double product;
  double movedWord;
  double streamedWord;
  double launch;

  static Machine get(Target target, unsigned word);
  /// Microseconds.
  double price(const Work &work, unsigned logN) const;
};

/// What a program does, in the terms that do not depend on dnum.
class Workload {
public:
  /// How often each operation that is added from now on runs.
  void setRuns(double count) { runs = count; }

  void addModUp(BasisRef basis) { modUps[Basis(basis)] += runs; }
  void addKeyProduct(BasisRef basis, uint32_t galois);
  void addModDown(BasisRef from, BasisRef to) {
    modDowns[{Basis(from), Basis(to)}] += runs;
  }
  void addRescale(BasisRef from, BasisRef to);
  /// One operation on one polynomial.
  void addPointwise(size_t limbs, bool isRaised = false);
  /// Reads a raised plaintext that stores this `fraction` of each limb.
  void addPlaintext(size_t limbs, double fraction);

  /// The launches of each step, one after another.
  static constexpr double kModUpLaunches = 3;
  static constexpr double kKeyProductLaunches = 1;
  static constexpr double kDivisionLaunches = 3;
  /// Notes a chain of dependent launches. Independent ones are shared or
  /// overlap, so only the longest chain counts.
  void addChain(double launches) { chain = std::max(chain, launches); }

  /// The primes that keys must cover.
  Basis getKeyBasis() const;
  Work getWork(const Gadget &gadget) const;
  /// The limbs of all keys, each trimmed to the levels that use it.
  size_t countKeyLimbs(const Gadget &gadget) const;

private:
  std::map<Basis, double> modUps;
  std::map<Basis, double> keyProducts;
  std::map<std::pair<Basis, Basis>, double> modDowns;
  std::map<uint32_t, Basis> keys;
  Work fixed;
  double chain = 0;
  double raisedOps = 0;
  double raisedPlaintexts = 0;
  double rescales = 0;
  double runs = 1;
};

struct DnumCandidate {
  /// With the special primes.
  Ring ring;
  Gadget gadget;
  double microseconds = 0;
  uint64_t keyBytes = 0;

  unsigned getDnum() const { return gadget.digits.size(); }
  /// A bound of 0 is none.
  bool fits(uint64_t maxKeyBytes) const {
    return maxKeyBytes == 0 || keyBytes <= maxKeyBytes;
  }
};

/// What the parts of a rotation cost, at the top of a ring.
class RotationCosts {
public:
  /// `isHoisted` says whether rotations will share ModUps and ModDowns.
  RotationCosts(Target target, const Ring &ring, bool isHoisted);
  /// For a ring of a usual size. Only ratios matter, and they change slowly.
  static RotationCosts beforePlanning(Target target, bool isHoisted);

  /// Counts a key product twice, for keys so large that the memory and the time
  /// to make them matter too.
  RotationCosts sparingKeys() const {
    RotationCosts costs = *this;
    costs.keyProduct *= 2;
    return costs;
  }

  /// Rotations of one value, and then of sums of their products.
  double ofSteps(size_t babySteps, size_t giantSteps) const;
  /// Whether three rotations of a value are cheaper than two in a row.
  bool prefersRadixFour() const;

private:
  bool isHoisted;
  double modUp = 0;
  double keyProduct = 0;
  double modDown = 0;
  /// The launches of one key switch, which independent ones share.
  double latency = 0;
};

/// Prices every dnum that the ring has room for, or only `dnum` if that is not
/// 0. The fastest comes first.
SmallVector<DnumCandidate, 0> priceDnums(const Workload &workload,
                                         const Ring &ring, Target target,
                                         unsigned dnum);

} // namespace weft

#endif // WEFT_ANALYSIS_COST_H
