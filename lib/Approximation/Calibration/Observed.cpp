#include "Observed.h"

#include "Approximation/Fitting/SampledFunction.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace weft::approx {

/// The margins aim at this rate: of so many inputs that resemble the samples,
/// one falls beyond a given end of the range.
constexpr double kInputsPerRefusal = 2000;
constexpr size_t kMostOutliers = 8;
/// A large program is simulated on at most so many samples, which should be
/// usual ones.
constexpr size_t kFirstSamples = 4;

ObservedRange::ObservedRange(size_t samples)
    : extremes(samples, Interval::getEmpty()) {}

void ObservedRange::add(size_t sample, double x) { add(sample, ArrayRef(x)); }

void ObservedRange::add(size_t sample, ArrayRef<double> xs) {
  if (sample >= extremes.size())
    extremes.resize(sample + 1, Interval::getEmpty());
  Interval range = extremes[sample];
  for (double x : xs)
    if (std::isfinite(x))
      range = range.hull({x, x});
  extremes[sample] = range;
}

void ObservedRange::add(size_t sample, Complex z) {
  add(sample, z.real());
  if (z.imag() != 0)
    add(sample, z.imag());
}

Interval ObservedRange::getRange() const {
  Interval range = Interval::getEmpty();
  for (Interval own : extremes)
    range = range.hull(own);
  return range;
}

/// How far beyond the largest of `values` one draw in `odds` lies, assuming an
/// exponential tail. The tail's scale is estimated from the largest sqrt(n)
/// values.
static double extrapolate(std::vector<double> values, double odds) {
  llvm::sort(values, std::greater());
  size_t top =
      std::min<size_t>(std::ceil(std::sqrt(values.size())), values.size() - 1);
  double scale = 0;
  for (size_t i = 0; i < top; ++i)
    scale += (values[i] - values[top]) / top;
  return scale * std::log(odds / (values.size() + 1));
}

Interval ObservedRange::getMargins(double widths, size_t ranges) const {
  return getMarginsForOdds(widths, kInputsPerRefusal * ranges);
}

Interval ObservedRange::getMarginsForOdds(double widths, double odds) const {
  std::vector<double> lows;
  std::vector<double> highs;
  for (Interval own :
       llvm::make_filter_range(extremes, std::mem_fn(&Interval::isDefined))) {
    lows.push_back(-own.low);
    highs.push_back(own.high);
  }
  if (highs.empty())
    return {};
  // A few samples may lie close together by chance, so the margin is at least
  // the range's magnitude over (samples + 1).
  Interval range = getRange();
  double least =
      std::max(widths * range.width(), range.bound() / (highs.size() + 1));
  return {-std::max(least, extrapolate(lows, odds)),
          std::max(least, extrapolate(highs, odds))};
}

std::vector<double> ObservedRange::getMagnitudes() const {
  std::vector<double> bounds;
  bounds.reserve(extremes.size());
  for (Interval own : extremes)
    bounds.push_back(own.isDefined() ? own.bound() : 0);
  return bounds;
}

size_t ObservedRange::findSmallest() const {
  std::vector<double> bounds = getMagnitudes();
  return llvm::min_element(bounds) - bounds.begin();
}

std::optional<size_t> ObservedRange::findOutlier() const {
  if (extremes.empty())
    return std::nullopt;
  std::vector<double> bounds = getMagnitudes();
  size_t furthest = llvm::max_element(bounds) - bounds.begin();
  llvm::sort(bounds);
  return bounds.back() > 4 * bounds[bounds.size() / 2] ? std::optional(furthest)
                                                       : std::nullopt;
}

Interval hideExtremes(Interval seen, Interval padded) {
  auto roundUp = [](double extreme, double end) {
    if (end == extreme)
      return end;
    double step = std::ldexp(1, std::ilogb(end - extreme) - 2);
    return std::ceil(end / step) * step;
  };
  return {0.0 - roundUp(-seen.low, -padded.low),
          roundUp(seen.high, padded.high) + 0.0};
}

Interval padOperand(const rt::Formula &formula, Interval seen, Interval margins,
                    bool isArgument) {
  Interval padded = {widen(formula, seen, -margins.low).low,
                     widen(formula, seen, margins.high).high};
  return isArgument ? hideExtremes(seen, padded) : padded;
}

size_t countRepeatsOfRows(func::FuncOp function, const ckks::Samples &samples) {
  FailureOr<ckks::Ports> ports = ckks::Ports::get(function);
  auto *port = llvm::find_if(ports->inputs, [](const ckks::Port &each) {
    return each.getSpec().isBatched;
  });
  if (port == ports->inputs.end())
    return 1;
  Slots batch = samples[0][port - ports->inputs.begin()];
  auto layer =
      dyn_cast<packed::TensorType>(function.getArgument(port->first).getType());
  size_t rows = layer ? layer.getShape().front() : port->shape.front();
  size_t period = 1;
  while (period < rows &&
         !std::equal(batch.begin() + period * batch.size() / rows, batch.end(),
                     batch.begin()))
    ++period;
  return rows / period;
}

SmallVector<size_t> orderSamples(ArrayRef<size_t> outliers,
                                 ArrayRef<size_t> smallest, size_t count) {
  llvm::SetVector<size_t> order;
  for (size_t outlier : outliers)
    if (order.size() < kMostOutliers)
      order.insert(outlier);
  for (uint32_t i = 0; order.size() < count; ++i) {
    order.insert(uint64_t{llvm::reverseBits(i)} * count >> 32);
    if (i + 1 == kFirstSamples)
      order.insert_range(smallest.take_front(kMostOutliers));
  }
  return SmallVector<size_t>(order.getArrayRef());
}

} // namespace weft::approx
