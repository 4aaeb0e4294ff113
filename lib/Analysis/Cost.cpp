#include "weft/Analysis/Cost.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace weft {

Work &Work::operator+=(const Work &other) {
  transforms += other.transforms;
  products += other.products;
  moved += other.moved;
  streamed += other.streamed;
  launches += other.launches;
  return *this;
}

Work Work::operator*(double count) const {
  return {transforms * count, products * count, moved * count, streamed * count,
          launches * count};
}

// Fitted to the times of the programs in bench/: on an H100, and on one core of
// a Sapphire Rapids and of a Zen 3. The portable target's are rough estimates.
Machine Machine::get(Target target, unsigned word) {
  bool narrow = word == 32;
  switch (target) {
  case Target::Cuda:
    return narrow ? Machine{0.00097, 0.00015, 0.0004, 0.0007, 3000}
                  : Machine{0.0023, 0.00036, 0.00058, 0.0015, 3500};
  case Target::Avx512:
    return narrow ? Machine{0.36, 0.08, 0.07, 0.3, 500}
                  : Machine{0.32, 0.12, 0.18, 0.75, 500};
  case Target::Portable:
    return Machine{1.5, 1, 0.3, narrow ? 0.3 : 0.6, 500};
  default:
    return narrow ? Machine{0.33, 0.13, 0.09, 0.3, 500}
                  : Machine{0.39, 0.23, 0.14, 0.73, 500};
  }
}

double Machine::price(const Work &work, unsigned logN) const {
  double perPosition = work.transforms * logN / 2 * butterfly +
                       work.products * product + work.moved * movedWord +
                       work.streamed * streamedWord;
  return (std::ldexp(perPosition, int(logN)) + work.launches * launch) / 1000;
}

/// Takes limbs to coefficients, converts them, and transforms the results.
static Work extension(double from, double to) {
  bool isFused = from <= kMaxFusedConversion;
  return {.transforms = from + to,
          .products = from * to + from + to,
          .moved = 3 * from + (isFused ? 1 : 3) * to,
          .launches = isFused ? 2.0 : 3.0};
}

static Work division(double leaving, double remaining) {
  Work work = extension(leaving, remaining);
  work += {.products = 2 * remaining, .moved = remaining};
  return work;
}

void Workload::addKeyProduct(BasisRef basis, uint32_t galois) {
  keyProducts[Basis(basis)] += runs;
  keys[galois] = unite(keys[galois], basis);
}

void Workload::addRescale(BasisRef from, BasisRef to) {
  fixed += division(subtract(from, to).size(), to.size()) * runs;
  rescales += runs;
}

void Workload::addPointwise(size_t limbs, bool isRaised) {
  fixed += Work{.products = 1, .moved = 1} * limbs * runs;
  raisedOps += isRaised * runs;
}

void Workload::addPlaintext(size_t limbs, double fraction) {
  fixed.streamed += limbs * fraction * runs;
  raisedPlaintexts += fraction * runs;
}

Basis Workload::getKeyBasis() const {
  Basis all;
  for (const Basis &basis : llvm::make_first_range(modUps))
    all = unite(all, basis);
  return all;
}

Work Workload::getWork(const Gadget &gadget) const {
  double special = gadget.special.size();
  Work work = fixed;
  double extensions = rescales;
  work += Work{.products = special, .moved = special} * raisedOps;
  work.streamed += special * raisedPlaintexts;
  for (const auto &[basis, count] : modUps) {
    Work one;
    SmallVector<Basis> digits = gadget.digitsOf(basis);
    for (const Basis &digit : digits)
      one += extension(digit.size(), basis.size() + special - digit.size());
    one.launches /= digits.size();
    extensions += count;
    work += one * count;
  }
  for (const auto &[basis, count] : keyProducts) {
    double limbs = basis.size() + special;
    double terms = limbs * gadget.digitsOf(basis).size();
    work += Work{.products = 2 * (terms + limbs),
                 .moved = terms + 2 * limbs,
                 .streamed = 2 * terms} *
            count;
  }
  for (const auto &[bases, count] : modDowns) {
    const auto &[from, to] = bases;
    work += division(subtract(from, to).size() + special, to.size()) * count;
    extensions += count;
  }
  // The longest chain has its share of the conversions that are fused.
  work.launches = extensions == 0 ? chain
                                  : chain * work.launches /
                                        (kDivisionLaunches * extensions);
  return work;
}

size_t Workload::countKeyLimbs(const Gadget &gadget) const {
  size_t limbs = 0;
  for (const Basis &basis : llvm::make_second_range(keys))
    limbs += 2 * gadget.digitsOf(basis).size() *
             (basis.size() + gadget.special.size());
  return limbs;
}

RotationCosts::RotationCosts(Target target, const Ring &ring, bool isHoisted)
    : isHoisted(isHoisted) {
  Basis basis = makeBasis(0, ring.primes.size());
  std::array<Workload, 3> parts;
  Workload rotation;
  for (Workload *workload : {&parts[0], &rotation})
    workload->addModUp(basis);
  for (Workload *workload : {&parts[1], &rotation})
    workload->addKeyProduct(basis, 1);
  for (Workload *workload : {&parts[2], &rotation, &rotation})
    workload->addModDown(basis, basis);

  SmallVector<DnumCandidate, 0> dnums = priceDnums(rotation, ring, target, 0);
  // A ring without room for special primes is refused later.
  Gadget gadget = dnums.empty() ? Gadget{{basis}, basis} : dnums.front().gadget;
  Machine machine = Machine::get(target, ring.word);
  auto price = [&](const Workload &workload) {
    return machine.price(workload.getWork(gadget), ring.logN);
  };
  modUp = price(parts[0]);
  keyProduct = price(parts[1]);
  modDown = price(parts[2]);
  latency = machine.price({.launches = Workload::kModUpLaunches +
                                       Workload::kKeyProductLaunches +
                                       Workload::kDivisionLaunches},
                          ring.logN);
}

RotationCosts RotationCosts::beforePlanning(Target target, bool isHoisted) {
  Ring ring{.logN = 13, .primes = {}, .word = 32};
  for (int i = 0; i < 5; ++i)
    ring.primes.push_back(*ring.findPrimeBelow(ring.primeBits()));
  return {target, ring, isHoisted};
}

double RotationCosts::ofSteps(size_t babySteps, size_t giantSteps) const {
  // The latency of the giant steps is left out: saving it would take a key for
  // every diagonal.
  if (!isHoisted)
    return (babySteps + giantSteps) * (modUp + keyProduct + 2 * modDown);
  // A giant step lowers its second polynomial to decompose it, unless the baby
  // steps are fewer and lower theirs. All else is lowered at the end.
  return (babySteps + giantSteps) * keyProduct +
         ((babySteps != 0) + giantSteps) * modUp +
         std::min(babySteps, giantSteps) * modDown;
}

bool RotationCosts::prefersRadixFour() const {
  return isHoisted && keyProduct < modUp + modDown + latency;
}

SmallVector<DnumCandidate, 0> priceDnums(const Workload &workload,
                                         const Ring &ring, Target target,
                                         unsigned dnum) {
  Basis basis = workload.getKeyBasis();
  Machine machine = Machine::get(target, ring.word);
  SmallVector<DnumCandidate, 0> candidates;
  // A program without key switching has one candidate, with no digits.
  for (unsigned digits = basis.empty() ? 0 : 1; digits <= basis.size();
       ++digits) {
    if (dnum != 0 && digits != 0 && digits != dnum)
      continue;
    Ring extended = ring;
    std::optional<Gadget> gadget = addGadget(extended, basis, digits);
    if (!gadget)
      continue;
    uint64_t limbBytes = uint64_t{ring.word / 8} << ring.logN;
    candidates.push_back({std::move(extended), *gadget,
                          machine.price(workload.getWork(*gadget), ring.logN),
                          workload.countKeyLimbs(*gadget) * limbBytes});
  }
  llvm::sort(candidates, [](const auto &lhs, const auto &rhs) {
    return std::pair(lhs.microseconds, lhs.getDnum()) <
           std::pair(rhs.microseconds, rhs.getDnum());
  });
  return candidates;
}

} // namespace weft
