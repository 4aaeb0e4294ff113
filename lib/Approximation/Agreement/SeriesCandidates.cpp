#include "SeriesCandidates.h"

#include "Approximation/Fitting/Piecewise.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Support/FormulaText.h"

#include <numeric>

namespace weft::approx {

/// The deepest series has degree 2^9 - 1. Beyond that, the composite
/// polynomials of a fixed precision are cheaper.
constexpr unsigned kMaxDepth = 9;
constexpr unsigned kNodes = 16 << kMaxDepth;
constexpr size_t kErrorPoints = 4096;
/// A level costs as much as this many products: it adds limbs to the operations
/// before it, and takes a share of a bootstrap.
constexpr double kCostOfLevel = 5;
/// A coefficient below this fraction of the function's image is dropped.
constexpr double kNegligible = 0x1p-32;

void SeriesCandidates::addExpansions(const rt::Formula &formula,
                                     Interval trusted) {
  Interval on = widen(formula, trusted, kMargin * trusted.width());
  std::optional<SampledFunction> function =
      llvm::expectedToOptional(SampledFunction::explore(formula, on));
  if (!function ||
      (mayJump(formula) && !findJumps(*function, Lattice::any()).empty()))
    return;
  Points coefficients =
      ChebyshevSeries::expand(*function, on, (1 << kMaxDepth) - 1, kNodes)
          .coefficients;
  for (double &coefficient : coefficients)
    if (std::abs(coefficient) < kNegligible * function->getImage().width())
      coefficient = 0;

  Points xs;
  Points ys;
  for (size_t i = 0; i < kErrorPoints; ++i) {
    xs.push_back(std::lerp(seen.low, seen.high, (i + 0.5) / kErrorPoints));
    ys.push_back((*function)(xs.back()));
  }
  double ciphertexts = llvm::divideCeil(
      llvm::product_of(op.getType().getShape()), ckks::kMaxSlots);
  for (unsigned depth = 2; depth <= kMaxDepth; ++depth) {
    ChebyshevSeries series{on, ArrayRef(coefficients).take_front(1 << depth)};
    while (series.getDegree() > 1 && series.coefficients.back() == 0)
      series.coefficients.pop_back();
    // Baby and giant steps take about 2 sqrt(terms) products, and each term a
    // product with a scalar.
    double terms = llvm::count_if(series.coefficients,
                                  [](double term) { return term != 0; });
    double cost = kCostOfLevel * depth + 2 * std::sqrt(terms) + terms / 16;
    Points errors = series(xs);
    for (auto [error, y] : llvm::zip_equal(errors, ys))
      error -= y;
    all.push_back(
        {std::move(series), trusted, ciphertexts * cost, std::move(errors)});
  }
}

std::optional<SeriesCandidates> SeriesCandidates::find(packed::MapOp op) {
  auto promise = op.getInput().getDefiningOp<packed::PromiseOp>();
  if (!promise || !promise.getTrusted() || !promise->hasOneUse())
    return std::nullopt;
  Range seen = *Range::fromAttr(promise.getRange());
  Interval trusted = {promise.getTrusted()->front(),
                      promise.getTrusted()->back()};
  SeriesCandidates candidates(op, {seen.low, seen.high});
  rt::Formula formula = llvm::cantFail(parseFormula(op.getFormula()));
  candidates.addExpansions(formula, trusted);
  if (candidates.all.empty())
    return std::nullopt;
  // On a range that is symmetric about zero, a ReLU, a GELU or a tanh has only
  // every other term. That may be worth the wider range.
  if (trusted.low < 0 && 0 < trusted.high)
    candidates.addExpansions(formula, {-trusted.bound(), trusted.bound()});
  std::ranges::sort(candidates.all, {}, &Candidate::cost);
  return candidates;
}

Points SeriesCandidates::weighErrors(ArrayRef<double> operands,
                                     ArrayRef<double> gradient) const {
  Points weights(kErrorPoints);
  double pointsPerUnit = seen.width() == 0 ? 0 : kErrorPoints / seen.width();
  for (auto [x, weight] : llvm::zip(operands, gradient))
    if (std::isfinite(x))
      weights[std::clamp<double>((x - seen.low) * pointsPerUnit, 0,
                                 kErrorPoints - 1)] += weight;
  Points sums;
  for (const Candidate &candidate : all)
    sums.push_back(std::inner_product(weights.begin(), weights.end(),
                                      candidate.errors.begin(), 0.0));
  return sums;
}

void SeriesCandidates::apply(const Candidate &candidate) {
  op.getInput().getDefiningOp<packed::PromiseOp>().setTrusted(
      ArrayRef<double>{candidate.trusted.low, candidate.trusted.high});
  Points numbers = {candidate.series.on.low, candidate.series.on.high};
  llvm::append_range(numbers, candidate.series.coefficients);
  op.setSeries(ArrayRef(numbers));
}

} // namespace weft::approx
