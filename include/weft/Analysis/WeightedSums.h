// Finds the long sums of weighted ciphertexts that make up a linear layer.

#ifndef WEFT_ANALYSIS_WEIGHTEDSUMS_H
#define WEFT_ANALYSIS_WEIGHTEDSUMS_H

#include "weft/Analysis/Trace.h"

namespace weft::ckks {

/// A chain of additions, in which nothing else uses a product or a partial sum:
///
///   ((start + x0 * w0) + x1 * w1) + x2 * w2
///
/// Each weight is a real splat or a `ckks.tiles`.
struct WeightedSum {
  struct Term {
    Trace::Id input;
    /// The steps that multiply the input, in order. There are several only if
    /// all are by splats: level management follows a constant factor with a
    /// product that matches the scales.
    SmallVector<Trace::Id, 2> products;
    /// The step of the sum up to this term. For the first term of a sum without
    /// a start, that is its last product.
    Trace::Id partialSum;

    /// The slots of the weight, as far as they go before they repeat.
    std::vector<double> getWeights(const Trace &trace) const;
  };

  /// A shorter sum gains little from being evaluated as one.
  static constexpr size_t kLeastTerms = 8;
  /// All of a sum's inputs are in memory at once, so a longer one is split.
  static constexpr size_t kMostTerms = 256;

  Trace::Id getResult() const { return terms.back().partialSum; }
  /// The start, if there is one, and each term's input.
  SmallVector<Trace::Id> getOperands() const;

  std::optional<Trace::Id> start;
  SmallVector<Term, 0> terms;
};

/// The weighted sums of a trace, in the order of their results.
std::vector<WeightedSum> findWeightedSums(const Trace &trace);

} // namespace weft::ckks

#endif // WEFT_ANALYSIS_WEIGHTEDSUMS_H
