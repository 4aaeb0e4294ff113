#include "Margins.h"

#include "mlir/IR/Diagnostics.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace weft::approx {

constexpr size_t kLeastMargins = 16;
/// The density near zero is measured on the smallest margins: this share of
/// them, but at least this many.
constexpr double kSmallShare = 0.05;
constexpr size_t kLeastSmall = 4;

std::vector<Decision> Decision::ofRows(ArrayRef<double> scores,
                                       size_t classes) {
  std::vector<Decision> decisions;
  for (size_t first = 0; first < scores.size(); first += classes) {
    Decision top = classes > 1         ? Decision{first, first + 1}
                   : scores[first] > 0 ? Decision{first, kZero}
                                       : Decision{kZero, first};
    for (size_t i = first + 1; i < first + classes; ++i)
      if (scores[i] > scores[top.best])
        top = {i, top.best};
      else if (scores[i] > scores[top.second])
        top.second = i;
    decisions.push_back(top);
  }
  return decisions;
}

FailureOr<size_t> countClasses(func::FuncOp function, ArrayRef<int64_t> shape) {
  rt::TensorSpec spec;
  if (function.getNumResults() != 0)
    describeElements(function.getResultAttrDict(0), spec);
  size_t classes = shape.size() > (spec.isBatched ? 1 : 0) ? shape.back() : 1;
  if (classes < 2 && spec.finish != rt::Finish::Sigmoid)
    return emitError(
        function.getLoc(),
        "--agreement needs a first result with a score for each of two or more "
        "classes along its last axis, or one score before a last sigmoid; use "
        "--precision for this program");
  return classes;
}

FailureOr<MarginModel> MarginModel::fit(Location loc,
                                        std::vector<double> margins) {
  size_t count = margins.size();
  if (count < kLeastMargins)
    return emitError(loc, "--agreement needs at least ")
           << kLeastMargins << " samples, but got " << count;
  if (!llvm::all_of(margins, [](double x) { return std::isfinite(x); }))
    return emitError(loc, "the scores of a sample are not finite");
  llvm::sort(margins);
  size_t small = std::max<size_t>(kLeastSmall, kSmallShare * count);
  if (margins[small - 1] == 0)
    return emitError(loc, "no precision reaches an agreement, since the two "
                          "best classes tie on ")
           << llvm::count(margins, 0.0) << " of " << count << " samples";
  // A model has no small margins on the inputs that it was trained on, and
  // those often serve as samples. Their median still tells the scale: for an
  // exponential distribution the density is 0.69 over the median. It is rounded
  // up to 1, since the median of unseen inputs is lower too.
  return MarginModel(std::max(1 / margins[count / 2],
                              double(small) / count / margins[small - 1]));
}

double MarginModel::getMisses(ArrayRef<double> errors) const {
  double sum = 0;
  for (double error : errors)
    sum +=
        std::isfinite(error) ? -std::expm1(-density * std::abs(error)) / 2 : 1;
  return sum / errors.size();
}

} // namespace weft::approx
