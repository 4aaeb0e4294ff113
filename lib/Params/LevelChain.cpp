#include "weft/Params/LevelChain.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace weft {

static void raise(SmallVectorImpl<double> &values, unsigned index,
                  double value) {
  if (values.size() <= index)
    values.resize(index + 1, 0);
  values[index] = std::max(values[index], value);
}

void LevelDemand::needCapacity(unsigned depth, double bits) {
  raise(capacityBits, depth, bits);
  divisorBits.resize(capacityBits.size() - 1, 0);
}

void LevelDemand::needDivisor(unsigned depth, double bits) {
  needCapacity(depth + 1, 0);
  raise(divisorBits, depth, bits);
}

void LevelDemand::merge(const LevelDemand &other) {
  for (auto [depth, bits] : llvm::enumerate(other.capacityBits))
    needCapacity(depth, bits);
  for (auto [depth, bits] : llvm::enumerate(other.divisorBits))
    needDivisor(depth, bits);
}

double LevelDemand::bottomBits() const {
  double bottom = capacityBits.back();
  double below = 0;
  for (size_t depth = divisorBits.size(); depth-- > 0;) {
    below += divisorBits[depth];
    bottom = std::max(bottom, capacityBits[depth] - below);
  }
  return bottom;
}

double LevelDemand::totalBits() const {
  return llvm::sum_of(divisorBits, bottomBits());
}

SmallVector<double> LevelDemand::getSteps() const {
  SmallVector<double> steps = {bottomBits()};
  llvm::append_range(steps, llvm::reverse(divisorBits));
  return steps;
}

Scale getDivisor(ArrayRef<uint64_t> primes, BasisRef from, BasisRef to) {
  return Scale::product(primes, subtract(from, to)) /
         Scale::product(primes, subtract(to, from));
}

Scale LevelChain::divisor(unsigned level) const {
  return getDivisor(ring.primes, levels[level], levels[level - 1]);
}

static std::optional<LevelChain> buildNested(Ring ring,
                                             ArrayRef<double> steps) {
  SmallVector<Basis> levels;
  for (double step : steps) {
    double missing = std::max(step, 1.0);
    while (missing > 0) {
      double share = missing / std::ceil(missing / ring.primeBits());
      std::optional<uint64_t> prime = ring.findPrimeAbove(share);
      if (!prime)
        prime = ring.findPrimeBelow(ring.primeBits());
      if (!prime)
        return std::nullopt;
      ring.primes.push_back(*prime);
      missing -= modulusBits(*prime);
    }
    levels.push_back(makeBasis(0, ring.primes.size()));
  }
  return LevelChain{std::move(ring), std::move(levels)};
}

static std::optional<LevelChain> buildSliding(Ring ring,
                                              ArrayRef<double> steps) {
  auto addPrime = [&](double bits) {
    std::optional<uint64_t> prime = ring.findPrimeBelow(bits);
    if (prime)
      ring.primes.push_back(*prime);
    return prime.has_value();
  };
  for (uint32_t i = 0; i < kSlidingSmallPrimes; ++i)
    if (!addPrime(ring.primeBits() * 5.0 / 6))
      return std::nullopt;

  SmallVector<Basis> levels;
  double bits = 0;
  for (double step : steps) {
    double wanted = bits + std::max(step, 1.0);
    bits = INFINITY;
    Basis &best = levels.emplace_back();
    for (uint32_t begin = 0; begin <= kSlidingSmallPrimes; ++begin) {
      Basis window = makeBasis(begin, kSlidingSmallPrimes);
      for (uint32_t end = kSlidingSmallPrimes;
           modulusBits(ring.primes, window) < wanted; ++end) {
        if (end == ring.primes.size() && !addPrime(ring.primeBits()))
          return std::nullopt;
        window.push_back(end);
      }
      if (double size = modulusBits(ring.primes, window); size < bits) {
        bits = size;
        best = window;
      }
    }
  }

  Basis used;
  for (const Basis &level : levels)
    used = unite(used, level);
  for (Basis &level : levels)
    for (uint32_t &prime : level)
      prime = positionOf(used, prime);
  ring.primes = llvm::to_vector(llvm::map_range(
      used, [&](uint32_t prime) -> uint64_t { return ring.primes[prime]; }));
  return LevelChain{std::move(ring), std::move(levels)};
}

std::optional<LevelChain> buildChain(Ring ring, ArrayRef<double> steps,
                                     ChainKind kind) {
  auto *build = kind == ChainKind::Nested ? buildNested : buildSliding;
  return build(std::move(ring), steps);
}

} // namespace weft
