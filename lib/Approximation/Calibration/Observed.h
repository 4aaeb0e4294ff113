// The range that samples reach, and how far unseen inputs may go beyond it.

#ifndef WEFT_LIB_APPROXIMATION_CALIBRATION_OBSERVED_H
#define WEFT_LIB_APPROXIMATION_CALIBRATION_OBSERVED_H

#include "weft/Analysis/Intervals.h"
#include "weft/Dialect/CKKS/IR/Samples.h"

namespace weft::approx {

/// The margins added at each end of the range of an argument and of a hidden
/// value, as fractions of the width that the samples reach.
constexpr double kArgumentMargin = 0.5;
constexpr double kHiddenMargin = 0.25;

class ObservedRange {
public:
  /// Threads may add to different samples at once, of the first `samples`.
  explicit ObservedRange(size_t samples = 0);

  void add(size_t sample, double x);
  void add(size_t sample, ArrayRef<double> xs);
  void add(size_t sample, Complex z);

  /// The range of all samples. It is not `isDefined()` if none was added.
  Interval getRange() const;
  /// How far to move each end of the range outwards: by `widths` times its
  /// width, or further if the samples' extremes have a long tail. `ranges` is
  /// the number of such ranges that an input must stay within, since each is a
  /// chance of refusal.
  Interval getMargins(double widths, size_t ranges = 1) const;
  /// Likewise, such that one input in `odds` falls beyond a given end.
  Interval getMarginsForOdds(double widths, double odds) const;
  /// The sample of the largest magnitude, if that is over four times the
  /// median.
  std::optional<size_t> findOutlier() const;
  /// The sample of the smallest magnitude. For a result, it sets the unit that
  /// the precision is planned for.
  size_t findSmallest() const;

private:
  std::vector<double> getMagnitudes() const;

  /// For each sample, its least and greatest value.
  std::vector<Interval> extremes;
};

/// Rounds the ends of `padded` outwards, so that they do not reveal the
/// samples' exact extremes in `seen`. Each end becomes a multiple of a power of
/// two that is at most a quarter of its margin.
Interval hideExtremes(Interval seen, Interval padded);

/// The trusted range of a map's operand: `seen` with its margins, as far as the
/// map's formula is defined there. A promise about an argument becomes the
/// argument's range, which the client sees, so that one hides its extremes.
Interval padOperand(const rt::Formula &formula, Interval seen, Interval margins,
                    bool isArgument);

/// A batch is refused if any of its rows leaves a range. If the samples had too
/// few rows to fill their batches, this is how many times each row is repeated,
/// and so how many more chances of a refusal a real batch has. Otherwise 1.
size_t countRepeatsOfRows(func::FuncOp function, const ckks::Samples &samples);

/// Orders `count` samples so that any prefix can stand for all. Some `outliers`
/// come first, since they amplify errors the most. Then come the samples at 0,
/// 1/2, 1/4, 3/4, ... of the list. The few whose results are the `smallest`
/// follow the first four of those.
SmallVector<size_t> orderSamples(ArrayRef<size_t> outliers,
                                 ArrayRef<size_t> smallest, size_t count);

} // namespace weft::approx

#endif // WEFT_LIB_APPROXIMATION_CALIBRATION_OBSERVED_H
