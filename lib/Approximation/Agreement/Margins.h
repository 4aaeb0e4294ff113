// Predicts how often an error in a classifier's scores changes its class.
//
// An input's *margin* is its best score less its second best. An error changes
// the class if it takes more than the margin away. That is too rare to count in
// a few hundred samples, but the margins' distribution and the size of the
// errors can both be measured.

#ifndef WEFT_LIB_APPROXIMATION_AGREEMENT_MARGINS_H
#define WEFT_LIB_APPROXIMATION_AGREEMENT_MARGINS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Support/LLVM.h"

#include <vector>

namespace weft::approx {

/// How the inputs that may miss the clear model's class are shared among the
/// causes: polynomials, a guard's refusal, and noise with its rounding.
constexpr double kMissesOfPolynomials = 0.7;
constexpr double kMissesOfRefusals = 0.2;
constexpr double kMissesOfNoise = 0.1;

/// The two best classes of one row of scores, as positions in the result.
struct Decision {
  /// A single score, as before a sigmoid, competes with a class that scores 0.
  static constexpr size_t kZero = -1;

  size_t best;
  size_t second;

  /// A decision for each row of `classes` scores.
  static std::vector<Decision> ofRows(ArrayRef<double> scores, size_t classes);

  double getMargin(ArrayRef<double> scores) const {
    auto read = [&](size_t i) { return i == kZero ? 0 : scores[i]; };
    return read(best) - read(second);
  }
};

/// The scores in each row of a classifier whose first result has this shape.
/// Fails, with a diagnostic, unless there are several, or one before a sigmoid.
FailureOr<size_t> countClasses(func::FuncOp function, ArrayRef<int64_t> shape);

/// Margins are modelled as exponentially distributed.
class MarginModel {
public:
  /// Fails, with a diagnostic, if the margins are too few, or too many are
  /// ties.
  static FailureOr<MarginModel> fit(Location loc, std::vector<double> margins);

  /// The share of inputs whose class changes, if their margins have errors like
  /// these. An error is as likely to widen a margin as to narrow it.
  double getMisses(ArrayRef<double> errors) const;
  /// The mean error in margins that changes this share of the classes.
  double getError(double misses) const { return 2 * misses / density; }

private:
  explicit MarginModel(double density) : density(density) {}

  /// The share of inputs for each unit of margin, near a margin of zero.
  double density;
};

} // namespace weft::approx

#endif // WEFT_LIB_APPROXIMATION_AGREEMENT_MARGINS_H
