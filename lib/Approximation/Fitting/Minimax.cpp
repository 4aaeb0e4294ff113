#include "Minimax.h"

#include <bit>
#include <numbers>
#include <numeric>

namespace weft::approx {

using std::numbers::pi;

/// Above this degree the truncated Chebyshev expansion is used as it is. The
/// Remez exchange would take too long for the bit or so that it gains.
constexpr unsigned kMaxExchangeDegree = 255;
constexpr unsigned kMaxExchanges = 24;

static double fromUnit(Interval on, double u) {
  return std::clamp(std::midpoint(on.low, on.high) + u * on.width() / 2, on.low,
                    on.high);
}

static double toUnit(Interval on, double x) {
  return (x - std::midpoint(on.low, on.high)) * (2 / on.width());
}

Points getChebyshevGrid(Interval on, unsigned count) {
  Points xs;
  for (unsigned j = 0; j <= count; ++j)
    xs.push_back(fromUnit(on, std::sin(pi * (j - count / 2.0) / count)));
  return xs;
}

/// The first `size` Chebyshev coefficients of a function, by quadrature.
/// `terms` holds the weight times the function's value at each of `nodes`. A
/// coefficient below the rounding error becomes zero, so an odd function gets
/// no even terms.
static Points project(ArrayRef<double> nodes, Points terms, size_t size) {
  double negligible = 0;
  Points before;
  for (auto [node, term] : llvm::zip_equal(nodes, terms)) {
    before.push_back(node * term);
    negligible += 0x1p-48 * std::abs(term);
  }
  Points coefficients;
  for (size_t k = 0; k < size; ++k) {
    double sum = std::reduce(terms.begin(), terms.end());
    coefficients.push_back(std::abs(sum) <= negligible ? 0
                           : k == 0                    ? sum
                                                       : 2 * sum);
    for (size_t j = 0; j < terms.size(); ++j)
      before[j] = 2 * nodes[j] * terms[j] - before[j];
    std::swap(before, terms);
  }
  return coefficients;
}

ChebyshevSeries ChebyshevSeries::expand(RealFn f, Interval on, unsigned degree,
                                        unsigned count) {
  Points nodes;
  Points terms;
  for (unsigned j = 0; j < count; ++j) {
    nodes.push_back(std::sin(pi * (j + 0.5 - count / 2.0) / count));
    terms.push_back(f(fromUnit(on, nodes.back())) / count);
  }
  return {on, project(nodes, std::move(terms), degree + 1)};
}

ChebyshevSeries ChebyshevSeries::interpolate(RealFn f, Interval on,
                                             unsigned degree) {
  return expand(f, on, degree, degree + 1);
}

/// Clenshaw's recurrence, on blocks of points so that it vectorizes.
Points ChebyshevSeries::operator()(ArrayRef<double> xs) const {
  constexpr size_t kBlock = 8;
  Points ys;
  for (size_t first = 0; first < xs.size(); first += kBlock) {
    std::array<double, kBlock> u = {}, next = {}, afterNext = {};
    size_t count = std::min(kBlock, xs.size() - first);
    for (size_t j = 0; j < count; ++j)
      u[j] = toUnit(on, xs[first + j]);
    for (size_t k = getDegree(); k > 0; --k)
      for (size_t j = 0; j < kBlock; ++j)
        afterNext[j] = std::exchange(
            next[j], 2 * u[j] * next[j] + (coefficients[k] - afterNext[j]));
    for (size_t j = 0; j < count; ++j)
      ys.push_back(u[j] * next[j] - afterNext[j] + coefficients[0]);
  }
  return ys;
}

/// The indices of `count` peaks of `errors` whose signs alternate, keeping the
/// largest. There are fewer if the sign changes too seldom.
static std::vector<size_t> findAlternation(ArrayRef<double> errors,
                                           size_t count) {
  auto isSmaller = [&](size_t i, size_t j) {
    return std::abs(errors[i]) < std::abs(errors[j]);
  };
  std::vector<size_t> peaks;
  for (size_t i = 0; i < errors.size(); ++i)
    if (peaks.empty() || (errors[i] < 0) != (errors[peaks.back()] < 0))
      peaks.push_back(i);
    else if (isSmaller(peaks.back(), i))
      peaks.back() = i;

  while (peaks.size() > count) {
    auto least = llvm::min_element(peaks, isSmaller);
    if (peaks.size() == count + 1 || least == peaks.begin() ||
        least + 1 == peaks.end()) {
      peaks.erase(isSmaller(peaks.front(), peaks.back()) ? peaks.begin()
                                                         : peaks.end() - 1);
      continue;
    }
    least -= isSmaller(least[-1], least[1]);
    peaks.erase(least, least + 2);
  }
  return peaks;
}

namespace {
/// Fits polynomials of any degree up to `maxDegree` to one set of samples of a
/// function. Each fit starts from the truncated Chebyshev expansion, and is
/// improved by Remez exchanges.
class RemezFitter {
public:
  RemezFitter(const FitProblem &problem, unsigned maxDegree)
      : problem(problem), count(std::bit_ceil(std::max(maxDegree + 1, 32U)) *
                                (maxDegree > kMaxExchangeDegree ? 8 : 16)),
        expansion(
            ChebyshevSeries::expand(problem.f, problem.on, maxDegree, count)),
        xs(getChebyshevGrid(problem.on, count)) {
    llvm::append_range(xs, problem.probes);
    llvm::sort(xs);
    xs.erase(llvm::unique(xs), xs.end());
    for (double x : xs)
      ys.push_back(problem.f(x));
  }

  ChebyshevFit fit(unsigned degree) {
    ChebyshevSeries series{
        problem.on, ArrayRef(expansion.coefficients).take_front(degree + 1)};
    ChebyshevFit best{series, measure(series)};
    if (degree > kMaxExchangeDegree || !problem.isContinuous)
      return trim(best);

    for (unsigned i = 0; i < kMaxExchanges; ++i) {
      double lowerBound = exchange(series);
      if (double error = measure(series); error < best.error)
        best = {series, error};
      if (!(best.error > 1.005 * lowerBound))
        break;
    }
    restoreParity(best.series);
    return trim({best.series, measure(best.series)});
  }

private:
  static ChebyshevFit trim(ChebyshevFit fit) {
    while (fit.series.getDegree() > 0 && fit.series.coefficients.back() == 0)
      fit.series.coefficients.pop_back();
    return fit;
  }

  double measure(const ChebyshevSeries &series) {
    errors = series(xs);
    double largest = 0;
    for (auto [error, y] : llvm::zip_equal(errors, ys)) {
      error = (y - error) / problem.tolerance.at(y);
      largest =
          std::isnan(error) ? INFINITY : std::max(largest, std::abs(error));
    }
    return largest;
  }

  /// One Remez exchange, in barycentric form: changes `series` so that its
  /// errors at the current peaks have equal magnitude. Returns that magnitude,
  /// which is a lower bound on the error of any polynomial of this degree, or
  /// infinity if there is nothing to improve.
  double exchange(ChebyshevSeries &series) const {
    std::vector<size_t> peaks = findAlternation(errors, series.getDegree() + 2);
    if (peaks.size() < series.getDegree() + 2 ||
        std::abs(errors[peaks[0]]) * problem.tolerance.at(ys[peaks[0]]) <
            0x1p-50 * std::abs(ys[peaks[0]]))
      return INFINITY;
    Points weights;
    double numerator = 0;
    double denominator = 0;
    for (size_t i : peaks) {
      double product = 1;
      for (size_t j : peaks)
        product *= i == j ? 1 : (xs[i] - xs[j]) * (4 / problem.on.width());
      weights.push_back(1 / product);
      double share = problem.tolerance.at(ys[i]) / std::abs(product);
      numerator += share * std::abs(errors[i]);
      denominator += share;
    }
    double level = numerator / denominator;

    auto correct = [&](double x) {
      double sum = 0;
      double total = 0;
      for (auto [i, weight] : llvm::zip_equal(peaks, weights)) {
        double excess = (errors[i] - (errors[i] < 0 ? -level : level)) *
                        problem.tolerance.at(ys[i]);
        if (x == xs[i])
          return excess;
        sum += weight / (x - xs[i]) * excess;
        total += weight / (x - xs[i]);
      }
      return sum / total;
    };
    ChebyshevSeries step =
        ChebyshevSeries::interpolate(correct, series.on, series.getDegree());
    for (auto [sum, term] :
         llvm::zip_equal(series.coefficients, step.coefficients))
      sum += term;
    return level;
  }

  /// Undoes the small terms that exchanges add where the function has none. For
  /// example, the even part of a sigmoid is the constant 1/2, so all other even
  /// coefficients return to zero. This applies to an even or odd part that is
  /// at most linear.
  void restoreParity(ChebyshevSeries &series) const {
    for (unsigned parity : {0, 1}) {
      bool isLinear =
          !problem.tolerance.origin && parity + 2 <= expansion.getDegree();
      for (unsigned k = parity + 2; k <= expansion.getDegree(); k += 2)
        isLinear &= expansion.coefficients[k] == 0;
      for (unsigned k = parity; isLinear && k <= series.getDegree(); k += 2)
        series.coefficients[k] = expansion.coefficients[k];
    }
  }

  const FitProblem &problem;
  unsigned count;
  ChebyshevSeries expansion;
  Points xs;
  Points ys;
  /// At each of `xs`, the error of the series that was last measured, as a
  /// multiple of the tolerance.
  Points errors;
};
} // namespace

ChebyshevFit fitDegree(const FitProblem &problem, unsigned degree) {
  return RemezFitter(problem, degree).fit(degree);
}

std::optional<ChebyshevSeries> fitWithin(const FitProblem &problem,
                                         unsigned maxDegree) {
  for (unsigned low = 0, high = 15; low <= maxDegree;
       low = high + 1, high = 4 * high + 3) {
    high = std::min(high, maxDegree);
    RemezFitter fitter(problem, high);
    ChebyshevFit best = fitter.fit(high);
    if (!(best.error <= 1))
      continue;
    while (low + high / 64 < high) {
      unsigned middle = std::midpoint(low, high);
      if (ChebyshevFit fit = fitter.fit(middle); fit.error <= 1) {
        best = std::move(fit);
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return best.series;
  }
  return std::nullopt;
}

} // namespace weft::approx
