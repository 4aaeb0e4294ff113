#include "weft/Interpreter/Precision.h"

#include "weft/Dialect/CKKS/IR/Annotations.h"

#include <random>

namespace weft::ckks {
namespace {

enum class Draw {
  Uniform,
  /// The ends of the range, where products amplify errors the most.
  Extreme,
  /// Mostly as near zero as the range allows, which makes results small.
  Sparse,
};

/// The worst that the trials show of one result.
struct Extremes {
  RelativeError absolute;
  double smallestMagnitude = INFINITY;

  void add(ArrayRef<SimulatedSlot> elements, bool isComplex) {
    auto size = [&](Complex z) -> double {
      double result = isComplex ? std::abs(z) : std::abs(z.real());
      return std::isnan(result) ? INFINITY : result;
    };
    double magnitude = 0;
    for (const SimulatedSlot &slot : elements) {
      magnitude = std::max(magnitude, size(slot.exact));
      absolute.noise = std::max(absolute.noise, size(slot.noise));
      absolute.rounding = std::max(absolute.rounding, size(slot.rounding));
    }
    smallestMagnitude = std::min(smallestMagnitude, magnitude);
  }

  /// What the error will be measured against in all but the rarest runs.
  double getUnit(const Layout &layout) const {
    double bound = std::max(-layout.range.low, layout.range.high);
    double floor = bound > 0 ? std::min(bound, 1.0) : 1.0;
    // All of k elements fall below a fraction f of their usual size about once
    // in f^-k runs. So a scalar can count on little of its magnitude.
    return std::max(floor,
                    smallestMagnitude * std::exp2(-16.0 / layout.size()));
  }
};

} // namespace

static Slots drawInput(const Layout &layout, Draw draw,
                       std::mt19937_64 &random) {
  auto [low, high] = layout.range;
  auto part = [&] {
    if (draw == Draw::Extreme)
      return random() % 2 ? low : high;
    if (draw == Draw::Sparse && random() % 8 != 0)
      return std::clamp(0.0, low, high);
    return std::lerp(low, high, std::ldexp(random() >> 11, -53));
  };
  Slots elements(layout.size());
  for (Complex &element : elements)
    element = Complex{part(), layout.isComplex ? part() : 0};
  return elements;
}

FailureOr<RelativeError> estimateError(func::FuncOp function, unsigned logN,
                                       ArrayRef<Basis> levels) {
  SmallVector<Layout> arguments;
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    arguments.emplace_back(type, function.getArgAttrDict(index));
  SmallVector<Layout> results;
  size_t fewestElements = SIZE_MAX;
  for (auto [index, type] : llvm::enumerate(function.getResultTypes())) {
    results.emplace_back(type, function.getResultAttrDict(index));
    fewestElements = std::min(fewestElements, results.back().size());
  }

  // A long result shows the tail of its error in one trial; a short one cannot.
  size_t trials = 3 * std::clamp<size_t>(64 / fewestElements, 1, 4);
  SmallVector<Extremes> extremes(results.size());
  std::mt19937_64 random; // NOLINT: plans must be reproducible.
  for (size_t trial = 0; trial < trials; ++trial) {
    auto inputs = llvm::map_to_vector(arguments, [&](const Layout &layout) {
      return drawInput(layout, static_cast<Draw>(trial % 3), random);
    });
    auto outputs = simulate(function, inputs,
                            {logN, levels, random(), /*clampToPromises=*/true});
    if (failed(outputs))
      return failure();
    for (auto [worst, output, layout] : llvm::zip(extremes, *outputs, results))
      worst.add(output, layout.isComplex);
  }

  RelativeError error;
  for (auto [worst, layout] : llvm::zip(extremes, results)) {
    double unit = worst.getUnit(layout);
    error.noise = std::max(error.noise, worst.absolute.noise / unit);
    error.rounding = std::max(error.rounding, worst.absolute.rounding / unit);
  }
  return error;
}

} // namespace weft::ckks
