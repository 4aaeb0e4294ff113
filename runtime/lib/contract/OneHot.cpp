#include "weft/contract/OneHot.h"

#include <cmath>

namespace weft::detail {

size_t getOneHotLength(double low, double high) {
  auto isSmallWhole = [](double x) {
    return std::abs(x) <= 0x1p30 && x == std::round(x);
  };
  return isSmallWhole(low) && isSmallWhole(high) && low <= high
             ? static_cast<size_t>(high - low + 1)
             : 0;
}

/// How many encoded elements stand for each element of the input.
static size_t countEncodedPerElement(const TensorSpec &spec) {
  return spec.isOneHot ? getOneHotLength(spec.low, spec.high) : 1;
}

std::vector<int64_t> getEncodedShape(const TensorSpec &spec) {
  std::vector<int64_t> shape = spec.shape;
  if (spec.isOneHot)
    shape.push_back(static_cast<int64_t>(countEncodedPerElement(spec)));
  return shape;
}

Complex getEncodedElement(const TensorSpec &spec,
                          std::span<const Complex> input, size_t position) {
  if (!spec.isOneHot)
    return input[position];
  size_t length = countEncodedPerElement(spec);
  // An element may be off its whole number by a rounding error.
  double offset = input[position / length].real() - spec.low;
  return std::abs(offset - static_cast<double>(position % length)) < 0.5;
}

std::vector<Complex> getEncodedElements(const TensorSpec &spec,
                                        std::span<const Complex> input) {
  std::vector<Complex> encoded(input.size() * countEncodedPerElement(spec));
  for (size_t i = 0; i < encoded.size(); ++i)
    encoded[i] = getEncodedElement(spec, input, i);
  return encoded;
}

} // namespace weft::detail
