// Finds sums whose operands are related, which plain intervals do not see.
//
// If m and x are in [0, 1], intervals put m + c (x - m) in [-c, 1 + c], since
// they take the two m to be independent. The sum is linear in m, so it has its
// extremes where m is at an end of its own interval. Trying both gives [0, 1].

#ifndef WEFT_ANALYSIS_RELATIONS_H
#define WEFT_ANALYSIS_RELATIONS_H

#include "weft/Analysis/Intervals.h"
#include "weft/Analysis/SlotSelection.h"

#include <map>

namespace weft::ckks {

/// Narrows the intervals of such sums, and of maxima and minima, while interval
/// analysis runs through a trace.
class Relations {
public:
  explicit Relations(const Trace &trace);

  bool empty() const { return relations.empty(); }

  /// Takes the intervals of a step's slots, in the order of the trace. Returns
  /// whether it narrowed them.
  bool narrow(Trace::Id id, const SlotSelection &classes,
              MutableArrayRef<Box> slots);

private:
  /// A sum of steps, each with its factor.
  using LinearForm = std::map<Trace::Id, double>;
  using Boxes = llvm::SmallDenseMap<Trace::Id, Box, 16>;

  /// `rest + factor * |difference|`. That is the greater of `rest + factor *
  /// difference` and `rest - factor * difference`, or if the factor is negative
  /// the lesser. For a + b + |a - b|, those sides are 2 a and 2 b.
  struct Extreme {
    MapOp distance;
    rt::Function function;
    std::array<LinearForm, 2> sides;
  };
  /// A sum that is linear in the step `shared`, and the steps from that to it.
  struct SharedInput {
    Trace::Id shared;
    SmallVector<Trace::Id> path;
  };
  struct Relation {
    /// It has one of these two.
    std::optional<Extreme> extreme = {};
    std::optional<SharedInput> linear = {};
    /// The steps whose intervals give that of the sum.
    SmallVector<Trace::Id> inputs;
  };

  void expand(Trace::Id id, double factor, unsigned distance,
              LinearForm &form) const;
  std::optional<Relation> matchExtreme(Trace::Id id) const;
  std::optional<Relation> matchSharedInput(Trace::Id id) const;
  /// The interval of one slot of the sum, from `boxes`, which has its inputs.
  static Interval bound(const Extreme &sum, size_t slot, const Boxes &boxes);
  Interval bound(const SharedInput &sum, size_t slot, Boxes &boxes,
                 ArrayRef<Slots> plaintexts) const;

  std::vector<unsigned> uses;
  const Trace &trace;
  DenseMap<Trace::Id, Relation> relations;
  /// For each input of a relation, the last relation that reads it.
  DenseMap<Trace::Id, Trace::Id> lastReaders;
  /// The intervals of the inputs that are still to be read.
  DenseMap<Trace::Id, std::vector<Box>> inputs;
};

} // namespace weft::ckks

#endif // WEFT_ANALYSIS_RELATIONS_H
