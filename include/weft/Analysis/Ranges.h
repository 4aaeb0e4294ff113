// Interval analysis of every slot of every ciphertext.

#ifndef WEFT_ANALYSIS_RANGES_H
#define WEFT_ANALYSIS_RANGES_H

#include "weft/Analysis/Intervals.h"
#include "weft/Analysis/Trace.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "llvm/ADT/MapVector.h"

namespace weft::ckks {

class Ranges {
public:
  /// Turns the `used` slots of a map's operand into those of its result.
  using MapRule = function_ref<LogicalResult(MapOp, MutableArrayRef<Box> used,
                                             ArrayRef<Box> unused)>;
  /// Sees the slots of a promise's operand, before the promise narrows them.
  using PromiseObserver =
      function_ref<void(PromiseOp, ArrayRef<Box> used, ArrayRef<Box> unused)>;

  /// Propagates the arguments' ranges through the function. Each class of
  /// slots has its own interval, so padding is known to be zero, and a matrix
  /// product is bounded row by row. Fails, with a diagnostic, if a range
  /// becomes too large or too small for any scale. With `applyMap`, it also
  /// sees the `Relations` between values.
  static FailureOr<Ranges> compute(func::FuncOp function, const Trace &trace,
                                   MapRule applyMap = nullptr,
                                   PromiseObserver observe = nullptr);

  /// Like `compute`, but assumes that every value stays within its promised
  /// range. `compute` allows the wider, trusted range that the guards let pass.
  static FailureOr<Ranges> computeAsPromised(func::FuncOp function,
                                             const Trace &trace);

  /// A bound on the absolute value of every slot.
  double getMagnitude(Trace::Id id) const { return magnitudes[id]; }
  /// A bound on the absolute value of every slot that does not rely on this
  /// value's own promise.
  double getProvedMagnitude(Trace::Id id) const {
    return provedMagnitudes.lookup_or(id, magnitudes[id]);
  }
  bool isReal(Trace::Id id) const { return reals[id]; }
  /// Whether a product is too small for any scale, and for any result to show
  /// it. It counts as zero.
  bool vanishes(Trace::Id id) const { return vanishing.contains(id); }

  /// The values whose ranges a relation has narrowed, with those ranges.
  const llvm::MapVector<Value, Interval> &getRelated() const { return related; }

  /// The range of the elements of one output.
  struct Output {
    Range range;
    bool isComplex = false;
  };
  const Output &getOutput(unsigned index) const { return outputs[index]; }
  /// Records each output's range on the function. The client sees those ranges,
  /// so they are rounded outwards.
  void annotateResults(func::FuncOp function, const Ports &ports) const;

private:
  static FailureOr<Ranges> compute(func::FuncOp function, const Trace &trace,
                                   MapRule applyMap, PromiseObserver observe,
                                   bool isToTheLetter);

  double getGain(const Trace::Step &step, unsigned operand) const;
  /// A product that is too small for any scale counts as zero. This fails, with
  /// a diagnostic, if the true value of such a product could change a result.
  LogicalResult checkVanishing(const Trace &trace) const;

  std::vector<double> magnitudes;
  DenseMap<Trace::Id, double> provedMagnitudes;
  std::vector<bool> reals;
  DenseSet<Trace::Id> vanishing;
  SmallVector<Output> outputs;
  llvm::MapVector<Value, Interval> related;
  /// The range of each step of the formula over the public arguments.
  std::vector<Range> publics;
};

} // namespace weft::ckks

#endif // WEFT_ANALYSIS_RANGES_H
