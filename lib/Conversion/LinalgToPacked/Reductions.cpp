#include "Reductions.h"

#include "Gathers.h"

#include <numeric>

namespace weft::packed {

using rt::Function;

/// The terms that one layer of a running sum adds, each with a diagonal. More
/// would save levels, and take more plaintexts.
constexpr int64_t kScanRadix = 64;

LazyTensor getExtreme(LayerBuilder &layers, Function extreme, LazyTensor a,
                      LazyTensor b) {
  if (a.isPublic())
    std::swap(a, b);
  if (b.isPublic() && b.bias.getSplat())
    return layers.apply(extreme, {std::move(a), std::move(b)});
  if (b.isPublic()) {
    LazyTensor zero = LazyTensor::getSplat(a.shape, 0);
    return layers.add(
        layers.apply(extreme, {layers.subtract(std::move(a), b), zero}), b);
  }
  // The maximum is (a + b + |a - b|) / 2, which range analysis recognizes. The
  // next layer takes in the division.
  layers.compute(a);
  layers.compute(b);
  LazyTensor distance = layers.apply(Function::Abs, {layers.subtract(a, b)});
  layers.compute(distance);
  LazyTensor twice = layers.add(
      layers.add(std::move(a), std::move(b)),
      layers.multiply(std::move(distance), extreme == Function::Max ? 1 : -1));
  layers.compute(twice);
  return layers.multiply(std::move(twice), 0.5);
}

/// The tap that moves `index`, if there is one.
static std::optional<unsigned> findTap(const Windows &windows,
                                       const LinearIndex &index) {
  const unsigned *tap = llvm::find_if(windows.taps, [&](unsigned loop) {
    return index.factors[loop] != 0 && windows.bounds[loop] > 1;
  });
  return tap == windows.taps.end() ? std::nullopt : std::optional(*tap);
}

bool Windows::isRegular(ArrayRef<int64_t> shape) const {
  SmallVector<int64_t> starts = bounds;
  for (unsigned tap : taps)
    starts[tap] = 1;
  SmallVector<int64_t> unseen = bounds;
  for (auto [index, size] : llvm::zip_equal(indices, shape)) {
    int64_t dilation = 1, reach = 0;
    if (std::optional<unsigned> tap = findTap(*this, index)) {
      dilation = index.factors[*tap];
      reach = dilation * (std::exchange(unseen[*tap], 1) - 1);
    }
    auto [first, last] = index.getExtremes(starts);
    if (llvm::any_of(index.factors, [](int64_t f) { return f < 0; }) ||
        index.getExtremes(bounds).second != last + reach || dilation > size ||
        first + reach < 0 || last >= size)
      return false;
  }
  return unseen == starts;
}

/// Whether `formula` never falls as its input grows, as a ReLU or a clamp.
static bool isNonDecreasing(const rt::Formula &formula) {
  return llvm::all_of(formula.steps, [](const rt::Formula::Node &step) {
    return llvm::is_contained({Function::Input, Function::Constant,
                               Function::Add, Function::Max, Function::Min,
                               Function::Tanh},
                              step.function);
  });
}

/// The `count` elements of `x` from `first` on, `step` apart, along dimension
/// `d`. In place of padding it takes the nearest element that is a multiple of
/// `dilation` away, which is in the same windows.
static LazyTensor takeEvery(LayerBuilder &layers, LazyTensor &x, unsigned d,
                            int64_t first, int64_t step, int64_t count,
                            int64_t dilation) {
  SmallVector<int64_t> shape = x.shape;
  shape[d] = count;
  SmallVector<CompactTensor> indices;
  for (auto [dimension, size] : llvm::enumerate(shape)) {
    CompactTensor &own = indices.emplace_back(
        CompactTensor{SmallVector<int64_t>(shape.size(), 1), {}});
    own.shape[dimension] = size;
    for (int64_t i = 0, last = x.shape[dimension] - 1; i < size; ++i) {
      int64_t index = dimension == d ? first + step * i : i;
      own.elements.push_back(index < 0 ? llvm::mod(index, dilation)
                             : index > last
                                 ? last - llvm::mod(last - index, dilation)
                                 : index);
    }
  }
  return *gather(layers, x, indices, shape);
}

/// Plays one round along dimension `d`, and points `windows` at the winners.
static LazyTensor playRound(LayerBuilder &layers, Function extreme,
                            LazyTensor x, Windows &windows, unsigned d,
                            unsigned tap) {
  LinearIndex &index = windows.indices[d];
  int64_t &taps = windows.bounds[tap];
  int64_t dilation = index.factors[tap];
  // Up to three taps meet at once, and an even number in neighbouring pairs.
  // Otherwise the first half meets the second, and the middle tap plays twice.
  int64_t players = 2, gap = dilation;
  if (taps <= 3) {
    players = std::exchange(taps, 1);
  } else if (taps % 2 == 0) {
    taps /= 2;
    index.factors[tap] *= 2;
  } else {
    gap *= taps / 2;
    taps -= taps / 2;
  }

  // Only the matches that some window needs are played.
  int64_t step = 0;
  for (auto [factor, bound] : llvm::zip_equal(index.factors, windows.bounds)) {
    factor = bound == 1 ? 0 : factor;
    step = std::gcd(step, factor);
  }
  for (int64_t &factor : index.factors)
    factor /= std::max<int64_t>(step, 1);
  int64_t first = std::exchange(index.constant, 0);
  int64_t matches = index.getExtremes(windows.bounds).second + 1;

  if (!x.isFunction())
    layers.compute(x);
  auto getPlayer = [&](int64_t player) {
    return takeEvery(layers, x, d, first + player * gap, step, matches,
                     dilation);
  };
  LazyTensor winners = getPlayer(0);
  for (int64_t player = 1; player < players; ++player)
    winners =
        getExtreme(layers, extreme, std::move(winners), getPlayer(player));
  return winners;
}

LazyTensor poolExtremes(LayerBuilder &layers, Function extreme, LazyTensor x,
                        Windows windows, AffineMap writes,
                        ArrayRef<int64_t> shape) {
  // A ReLU commutes with the maximum, and has fewer elements after it.
  if (x.base && isNonDecreasing(x.function)) {
    LazyTensor pooled = poolExtremes(layers, extreme, LazyTensor::of(x.base),
                                     std::move(windows), writes, shape);
    return *layers.apply(x.function, &pooled);
  }
  for (unsigned d = x.shape.size(); d-- > 0;)
    while (std::optional<unsigned> tap = findTap(windows, windows.indices[d]))
      x = playRound(layers, extreme, std::move(x), windows, d, *tap);
  auto copy = Contraction::getIdentity(layers.getContext(), windows.bounds);
  copy.reads =
      getLinearMap(windows.indices, windows.bounds.size(), layers.getContext());
  copy.writes = writes;
  return layers.contract(x, std::move(copy), shape);
}

LazyTensor getRunningSums(LayerBuilder &layers, LazyTensor x,
                          unsigned dimension) {
  SmallVector<int64_t> shape = x.shape;
  size_t rank = shape.size();
  // Each element holds the sum of the last `span`, and adds those of the spans
  // before it.
  for (int64_t span = 1; span < shape[dimension]; span *= kScanRadix) {
    SmallVector<int64_t> bounds = shape;
    bounds.push_back(
        std::min(kScanRadix, llvm::divideCeilSigned(shape[dimension], span)));
    auto sum = Contraction::getIdentity(layers.getContext(), bounds);
    sum.writes = sum.writes.getMajorSubMap(rank);
    SmallVector<LinearIndex> reads = *getLinearIndices(sum.writes);
    reads[dimension].factors[rank] = -span;
    sum.reads = getLinearMap(reads, rank + 1, layers.getContext());
    x = layers.contract(x, std::move(sum), shape);
  }
  return x;
}

} // namespace weft::packed
