#include "weft/Interpreter/Draws.h"

namespace weft::ckks {

InputDrawer::InputDrawer(ArrayRef<Port> inputs, const SlotSelection &selection)
    : inputs(inputs), elements(selection.inputs),
      specs(llvm::map_to_vector<0>(inputs, std::mem_fn(&Port::getGivenSpec))) {
  for (auto [port, drawn] : llvm::zip_equal(inputs, elements))
    if (port.isOneHot()) {
      auto all = llvm::seq<uint32_t>(port.getGivenSize());
      drawn.assign(all.begin(), all.end());
    }
}

Range InputDrawer::getRange(size_t input, size_t position) const {
  auto [low, high] = specs[input].rangeOf(elements[input][position]);
  return {low, high};
}

static double getPart(Complex z, bool isImaginary) {
  return isImaginary ? z.imag() : z.real();
}

/// Moves `x` into `range`, and to a multiple of `resolution` unless that is 0.
static double confine(double x, Range range, double resolution) {
  x = std::clamp(x, range.low, range.high);
  if (resolution == 0)
    return x;
  double count = std::round(x / resolution);
  count += count * resolution < range.low    ? 1
           : count * resolution > range.high ? -1
                                             : 0;
  return std::clamp(count * resolution, range.low, range.high);
}

SmallVector<Slots>
InputDrawer::makeInputs(function_ref<double(size_t, size_t, bool)> part) const {
  SmallVector<Slots> all;
  for (auto [input, port] : llvm::enumerate(inputs))
    for (auto [index, element] :
         llvm::enumerate(all.emplace_back(elements[input].size()))) {
      auto get = [&](bool isImaginary) {
        return confine(part(input, index, isImaginary), getRange(input, index),
                       specs[input].resolutionOf(elements[input][index]));
      };
      element = Complex{get(false), port.isComplex ? get(true) : 0};
    }
  return all;
}

SmallVector<Slots> InputDrawer::draw(Draw kind) {
  return makeInputs([&](size_t input, size_t element, bool) {
    Range range = getRange(input, element);
    if (kind == Draw::Lowest || kind == Draw::Highest)
      return kind == Draw::Lowest ? range.low : range.high;
    if (kind == Draw::Extreme)
      return random() % 2 ? range.low : range.high;
    if (kind == Draw::Sparse && random() % kSparsity != 0)
      return 0.0;
    return std::lerp(range.low, range.high, uniform());
  });
}

SmallVector<Slots> InputDrawer::drawAround(ArrayRef<Complex> centres,
                                           double radius) {
  return makeInputs([&](size_t input, size_t element, bool isImaginary) {
    Range range = getRange(input, element);
    return getPart(centres[input], isImaginary) +
           radius * (range.high - range.low) * (2 * uniform() - 1);
  });
}

SmallVector<Slots> InputDrawer::exaggerate(const Samples &samples,
                                           size_t index) const {
  SmallVector<Slots> moved = samples[index];
  for (Slots &input : moved)
    for (Complex &element : input)
      element *= 1.5;
  for (size_t other = 0; other < samples.size(); ++other)
    for (auto [input, sample] : llvm::zip_equal(moved, samples[other]))
      for (auto [element, term] : llvm::zip_equal(input, sample))
        element -= term * (0.5 / samples.size());
  return makeInputs([&](size_t input, size_t element, bool isImaginary) {
    return getPart(moved[input][element], isImaginary);
  });
}

SmallVector<Slots> InputDrawer::stretch(SmallVector<Slots> sample) {
  size_t input = random() % sample.size();
  size_t element = random() % sample[input].size();
  Range range = getRange(input, element);
  sample[input][element] =
      confine(random() % 2 ? range.low : range.high, range,
              specs[input].resolutionOf(elements[input][element]));
  return sample;
}

} // namespace weft::ckks
