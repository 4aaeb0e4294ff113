#include "Gathers.h"

namespace weft::packed {

/// The longest period that is looked for, such as the factor of an upsampling.
constexpr int64_t kMaxPeriod = 8;

namespace {
/// The points `first`, `first + period`, ... along one dimension of the result.
/// From each to the next, the indices grow by `step`.
struct Run {
  int64_t first, period, length;
  SmallVector<int64_t> step;
};
} // namespace

/// How much each index grows from `from` to `to` along dimension `d`. None if
/// that depends on the other dimensions.
static std::optional<SmallVector<int64_t>>
findStep(ArrayRef<CompactTensor> indices, unsigned d, int64_t from,
         int64_t to) {
  SmallVector<int64_t> step;
  for (const CompactTensor &index : indices) {
    SmallVector<int64_t> others = index.shape, differences;
    others[d] = 1;
    if (index.shape[d] != 1)
      forEachPoint(others, [&](ArrayRef<int64_t> point) {
        SmallVector<int64_t> before(point), after(point);
        before[d] = from;
        after[d] = to;
        differences.push_back(index[after] - index[before]);
      });
    if (!llvm::all_equal(differences))
      return std::nullopt;
    step.push_back(differences.empty() ? 0 : differences.front());
  }
  return step;
}

static std::vector<Run> findRuns(ArrayRef<CompactTensor> indices, unsigned d,
                                 int64_t size, int64_t period) {
  std::vector<Run> runs;
  for (int64_t phase = 0; phase < period; ++phase)
    for (int64_t point = phase; point < size; point += period) {
      std::optional<SmallVector<int64_t>> step =
          point == phase ? std::nullopt
                         : findStep(indices, d, point - period, point);
      if (step && (runs.back().length == 1 || runs.back().step == *step)) {
        runs.back().step = std::move(*step);
        ++runs.back().length;
      } else {
        runs.push_back(
            {point, period, 1, SmallVector<int64_t>(indices.size())});
      }
    }
  return runs;
}

/// The fewest runs that cover dimension `d`.
static std::vector<Run> findRuns(ArrayRef<CompactTensor> indices, unsigned d,
                                 int64_t size) {
  std::vector<Run> best = findRuns(indices, d, size, 1);
  for (int64_t period = 2; period <= kMaxPeriod && period < std::ssize(best);
       ++period)
    if (std::vector<Run> runs = findRuns(indices, d, size, period);
        runs.size() < best.size())
      best = std::move(runs);
  return best;
}

std::optional<LazyTensor> gather(LayerBuilder &layers, LazyTensor &x,
                                 ArrayRef<CompactTensor> indices,
                                 ArrayRef<int64_t> shape, double maxCopies) {
  SmallVector<std::vector<Run>> runs;
  SmallVector<int64_t> counts;
  for (auto [d, size] : llvm::enumerate(shape))
    counts.push_back(runs.emplace_back(findRuns(indices, d, size)).size());
  if (llvm::product_of(counts, 1.0) > maxCopies)
    return std::nullopt;
  if (llvm::product_of(counts) > 1 && !x.isFunction())
    layers.compute(x);

  size_t rank = shape.size();
  LazyTensor result = LazyTensor::getSplat(shape, 0);
  forEachPoint(counts, [&](ArrayRef<int64_t> choice) {
    SmallVector<LinearIndex> reads(indices.size()), writes;
    SmallVector<int64_t> bounds, corner;
    for (size_t d = 0; d < rank; ++d) {
      const Run &run = runs[d][choice[d]];
      bounds.push_back(run.length);
      corner.push_back(run.first);
      writes.push_back({run.first, SmallVector<int64_t>(rank)});
      writes.back().factors[d] = run.period;
      for (auto [read, step] : llvm::zip_equal(reads, run.step))
        read.factors.push_back(step);
    }
    for (auto [read, index] : llvm::zip_equal(reads, indices))
      read.constant = index[corner];
    Contraction copy{bounds, getLinearMap(reads, rank, layers.getContext()),
                     getLinearMap(writes, rank, layers.getContext()),
                     CompactTensor::getSplat(rank, 1)};
    result = layers.add(std::move(result), layers.contract(x, copy, shape));
  });
  return result;
}

} // namespace weft::packed
