#include "weft/contract/ClearValues.h"

#include "Checks.h"
#include "support/Messages.h"
#include "weft/Error.h"
#include "weft/contract/Names.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

namespace weft::detail {

/// Whether `x` is a multiple of `resolution`, up to rounding: 0.3 stored as a
/// `float` counts as a multiple of 0.1.
static bool isMultiple(double x, double resolution) {
  double count = x / resolution;
  double whole = std::round(count);
  double distance = std::abs(count - whole);
  bool isFloat = std::abs(x) < FLT_MAX && x == static_cast<float>(x) &&
                 distance <= 0x1p-22 * std::abs(count);
  return distance <= 0x1p-8 &&
         (isFloat || distance <= 0x1p-40 * std::max(std::abs(count), 1.0));
}

/// Whether `x` is a multiple of `resolution` as a `double` gives it: 3 * 0.1 or
/// 3.0 / 10, but none of their neighbours. A program may then treat a multiple
/// as a threshold's one side, and know that its source does so too.
static bool isExactMultiple(double x, double resolution) {
  double count = std::round(x / resolution);
  double divisor = std::round(1 / resolution);
  return x == count * resolution ||
         (divisor != 0 && 1 / divisor == resolution && x == count / divisor);
}

double TensorSpec::resolutionOf(size_t element) const {
  return columnResolutions.empty()
             ? resolution
             : columnResolutions[element % columnResolutions.size()];
}

FeatureRange TensorSpec::rangeOf(size_t element) const {
  if (featureRanges.empty())
    return {low, high};
  size_t stride = std::reduce(shape.begin() + featureAxis + 1, shape.end(),
                              int64_t{1}, std::multiplies());
  FeatureRange own = featureRanges[element / stride % featureRanges.size()];
  return {std::clamp(own.low, low, high), std::clamp(own.high, low, high)};
}

void checkInput(const TensorSpec &spec, std::span<const Complex> elements) {
  if (elements.size() != elementCount(spec))
    throw Error("expected " + counted(elementCount(spec), "element") +
                ", but got " + std::to_string(elements.size()));

  for (size_t i = 0; i < elements.size(); ++i) {
    Complex element = elements[i];
    auto refuse = [&](const std::string &reason) {
      size_t rows = spec.isBatched ? spec.shape.front() : 1;
      size_t rowSize = elements.size() / rows;
      std::string message = "element " + std::to_string(i % rowSize);
      if (rows > 1)
        message.insert(0, "in its row " + std::to_string(i / rowSize) + ", ");
      if (!spec.columns.empty())
        message += " (" + quote(spec.columns[i % spec.columns.size()]) + ")";
      message += " is " + describe(element) + ", ";
      throw Error(message + reason);
    };
    if (!std::isfinite(element.real()) || !std::isfinite(element.imag()))
      refuse("which is not finite");
    if (!spec.isComplex && element.imag() != 0)
      refuse("a complex number, but the input is real");
    FeatureRange range = spec.rangeOf(i);
    auto isInRange = [&](double x) {
      return range.low <= x && x <= range.high;
    };
    if (!isInRange(element.real()) ||
        (spec.isComplex && !isInRange(element.imag())))
      refuse("outside the range [" + describe(range.low) + ", " +
             describe(range.high) + "]" +
             (spec.featureRanges.empty() ? "" : " of its feature"));
    double resolution = spec.resolutionOf(i);
    size_t width = spec.columnResolutions.size();
    auto isOnGrid = width == 0 ? isMultiple : isExactMultiple;
    if (resolution != 0 && !(isOnGrid(element.real(), resolution) &&
                             isOnGrid(element.imag(), resolution)))
      refuse("not a multiple of the resolution " + describe(resolution) +
             (width == 0 ? "" : " of column " + std::to_string(i % width)));
  }
}

} // namespace weft::detail
