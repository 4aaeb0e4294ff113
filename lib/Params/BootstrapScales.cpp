#include "weft/Params/BootstrapScales.h"

#include "weft/Params/Chebyshev.h"
#include "weft/Params/Noise.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <array>
#include <cmath>
#include <numbers>

namespace weft {

using std::log2;
using std::numbers::pi;

/// log2 of the worst slot's final error over the standard deviation that one
/// part of the bootstrap adds. It allows for the distribution's tail, for the
/// number of parts, and for scales that fall up to a bit short.
constexpr double kMarginBits = 5.5;
/// The input is multiplied by an integer to set the message ratio. These bits
/// make that integer at least 4, so rounding it changes the ratio by at most a
/// third of a bit.
constexpr double kRatioMarginBits = 2;
/// Extra bits in the scale of a DFT stage, which sums the noise of many key
/// switches. All stages get them alike, so the modulus pays for them only once.
constexpr double kStageBits = 2;
/// The limbs assumed in the noise of a key switch, on the bootstrapping levels
/// and on the bottom levels.
constexpr size_t kBootstrapLevelLimbs = 48;
constexpr size_t kBottomLimbs = 8;
/// Up to this precision, three double-angle steps suffice: the polynomial is
/// close enough to the cosine of an eighth of the angle at all overflows up to
/// `kUsualOverflow`.
constexpr unsigned kMostBitsForThreeAngles = 24;
/// ModRaise gives m + q0 I, and a coefficient of I is an *overflow*. With an
/// even polynomial and three double-angle steps, EvalMod is off by at most q0
/// over 2 to this power, at all overflows up to `kUsualOverflow`.
constexpr double kEvenCosineBits = 37.6;
/// A coefficient's overflow exceeds this with a chance below 2^-54.
constexpr int kUsualOverflow = 12;

unsigned getFailureBits(unsigned logN) {
  // For a secret of Hamming weight h, the overflow is the nearest integer to a
  // sum of h + 1 uniform numbers. The sum is within 1 of either end of its
  // range with a chance of 2 / (h + 1)!, and there are N coefficients.
  static_assert(rt::kSparseWeight == 2 * kOverflowBound);
  return std::lgamma(rt::kSparseWeight + 2) / std::numbers::ln2 - 1 - logN;
}

std::pair<unsigned, unsigned> getStageLayers(uint32_t slots, unsigned stages,
                                             unsigned stage) {
  unsigned layers = llvm::Log2_32(slots);
  return {stage * layers / stages, (stage + 1) * layers / stages};
}

double getMessageRatioBits(unsigned bits) {
  // sin(2 pi x) / 2 pi falls short of x by a fraction (2 pi x)^2 / 6.
  return (bits + 1 + log2(4 * pi * pi / 6)) / 2;
}

BootstrapScales::BootstrapScales(const BootstrapShape &shape, unsigned logN)
    : shape(shape), logN(logN), ratio(getMessageRatioBits(shape.bits)),
      doubleAngles(shape.bits <= kMostBitsForThreeAngles ? 3 : 4) {
  NoiseModel noise(logN, 1U << (logN - 1));
  double layers = log2(shape.slots);
  double bits = shape.bits + kMarginBits;
  // In the standard order, each slot gathers the errors of all coefficients.
  double gathering = shape.isSlim ? 0 : layers / 2;
  sineBits = bits + ratio + gathering;
  bottom = bits + gathering + log2(noise.keySwitch(2)) - (logN - 1) / 2.0;

  // The scale of a stage's diagonals. A row of the matrix meets rounding errors
  // in twice as many diagonals as it has entries. The scale is rounded to a
  // power of two, so that all bootstraps share the very same plaintexts.
  auto getPlainBits = [](double precision, unsigned periodBits) {
    return std::round(precision +
                      log2(2 * NoiseModel::encoding(1U << periodBits)));
  };
  double overflow = log2((rt::kSparseWeight + 1) / 12.0) / 2;
  double normalizer = log2(2 * kOverflowBound);
  for (unsigned stage = shape.toSlots; stage-- > 0;) {
    unsigned end = getStageLayers(shape.slots, shape.toSlots, stage).second;
    // The layers whose growth is still to come. For the first stage these
    // include the sum over rotations (the field trace) that sparse slots need.
    double toCome = toSlots.empty() ? logN : end;
    toSlots.push_back({sineBits + log2(noise.keySwitch(kBootstrapLevelLimbs)) +
                           kStageBits + toCome / 2 + normalizer,
                       getPlainBits(sineBits + overflow, end)});
  }
  for (unsigned stage = 0; stage < shape.toCoefficients; ++stage) {
    auto [first, end] =
        getStageLayers(shape.slots, shape.toCoefficients, stage);
    size_t limbs = shape.isSlim ? kBottomLimbs : kBootstrapLevelLimbs;
    bool mayBeHalved = !shape.isSlim && stage == 0;
    toCoefficients.push_back({bits + log2(noise.keySwitch(limbs)) + kStageBits +
                                  gathering - first / 2.0,
                              getPlainBits(bits, mayBeHalved ? layers : end)});
  }

  // The double-angle steps amplify an error the most where the cosine is flat.
  // An error in T_2 is amplified by up to K^2, near 0, and one in each later
  // power of two by a quarter as much as in the one before.
  auto getAngleGain = [](unsigned angles) {
    return angles - log2(2 * pi * std::sin(std::ldexp(pi / 2, -int(angles))));
  };
  double base = sineBits + log2(noise.rounding());
  evalMod.push_back(base + log2(kOverflowBound));
  double squareGain = 2 * log2(kOverflowBound);
  // At the later levels, T_4 and what it multiplies share the product's scale.
  double shared = (squareGain - 2 + getAngleGain(doubleAngles)) / 2;
  for (unsigned level = 1; level < kCosineLevels; ++level)
    evalMod.push_back(base + std::max(squareGain - 2 * (level - 1), shared));
  for (unsigned angles = doubleAngles; angles > 0; --angles)
    evalMod.push_back(base + getAngleGain(angles));
}

bool BootstrapScales::isReachable() const {
  return sineBits - kMarginBits <= 46;
}

bool BootstrapScales::hasEvenCosine() const {
  // The even polynomial's errors are biased, and in the standard order
  // SlotsToCoeffs would add up that bias in one slot.
  return doubleAngles > 3 ||
         (shape.isSlim && shape.bits + ratio + 4 <= kEvenCosineBits);
}

/// Fits EvalMod's cosine only at the integers, since every slot is near one
/// (Han and Ki, 2020). The polynomial that is not even interpolates them
/// exactly.
static SmallVector<double> fitCosine(unsigned doubleAngles, bool isEven) {
  SmallVector<Sample> samples;
  for (int i = 1 - int(kOverflowBound); i < int(kOverflowBound); ++i) {
    long double u = static_cast<long double>(i) / kOverflowBound;
    long double centred = u - kCosineCentre;
    long double angle = 2 * std::numbers::pi_v<long double> * kOverflowBound *
                        centred / (1U << doubleAngles);
    // Weigh a node by how much the double-angle steps amplify its error, and
    // less if its overflow is rare.
    int rarity = std::max(std::abs(i) - kUsualOverflow, 0);
    samples.push_back({isEven ? 2 * centred * centred - 1 : u, std::cos(angle),
                       std::ldexp(1 / std::abs(std::sin(angle)), -3 * rarity)});
  }
  return fitChebyshev(samples, isEven ? kOverflowBound : samples.size());
}

ArrayRef<double> BootstrapScales::getCosine() const {
  static const SmallVector<double> full = fitCosine(3, /*isEven=*/false);
  static const std::array even = {fitCosine(3, /*isEven=*/true),
                                  fitCosine(4, /*isEven=*/true)};
  return hasEvenCosine() ? even[doubleAngles - 3] : full;
}

/// Appends log2 of what each stage's rescale divides by, for a transform that
/// takes the scale `input` to the scale `output`.
static void appendDivisors(SmallVectorImpl<double> &steps,
                           ArrayRef<BootstrapScales::TransformStage> stages,
                           double input, double output) {
  for (auto [index, stage] : llvm::enumerate(stages)) {
    double next = index + 1 < stages.size() ? stages[index + 1].input : output;
    steps.push_back(input + stage.plain - next);
    input = next;
  }
}

SmallVector<double>
BootstrapScales::getBottomLevelBits(BootstrapSizes sizes) const {
  if (!shape.isSlim)
    return {std::max(bottom, sizes.input) + ratio + kRatioMarginBits};
  SmallVector<double> steps;
  appendDivisors(steps, toCoefficients,
                 std::max(toCoefficients.front().input, sizes.input),
                 bottom - kRatioMarginBits);
  steps.push_back(bottom + ratio);
  return llvm::to_vector(llvm::reverse(steps));
}

SmallVector<double>
BootstrapScales::getBootstrapLevelBits(BootstrapSizes sizes,
                                       double modulus) const {
  SmallVector<double> steps;
  appendDivisors(
      steps, toSlots,
      std::max(toSlots.front().input, modulus + logN + log2(kOverflowBound)),
      evalMod.front());
  double message = shape.isSlim ? sizes.output : toCoefficients.front().input;
  double sine = message + ratio - log2(2 * pi);
  for (auto [level, scale] : llvm::enumerate(evalMod))
    // The factor 2 in 2 x^2 - 1 is put into the scale, at no cost.
    steps.push_back(2 * scale - 1 -
                    (level + 1 < evalMod.size() ? evalMod[level + 1] : sine) +
                    (level + 1 == kCosineLevels));
  if (!shape.isSlim)
    appendDivisors(steps, toCoefficients, message, sizes.output);
  return llvm::to_vector(llvm::reverse(steps));
}

SmallVector<Basis> lowerBootstrapLevels(ArrayRef<uint64_t> primes, BasisRef top,
                                        ArrayRef<Basis> bootstrapLevels,
                                        BasisRef target,
                                        ArrayRef<double> steps) {
  bool isNested = includes(top, target) &&
                  llvm::all_of(bootstrapLevels, [&](BasisRef level) {
                    return includes(level, top);
                  });
  if (isNested)
    return llvm::map_to_vector(bootstrapLevels, [&](BasisRef level) {
      return unite(target, subtract(level, top));
    });

  SmallVector<Basis> levels;
  for (double step : steps) {
    double below = modulusBits(primes, levels.empty() ? target : levels.back());
    std::optional<Basis> window =
        findWindow(primes, below + std::max(step, 1.0));
    if (!window)
      return SmallVector<Basis>(bootstrapLevels);
    levels.push_back(*window);
  }
  return levels;
}

} // namespace weft
