// The polynomials that could replace one activation, with their costs and
// errors.

#ifndef WEFT_LIB_APPROXIMATION_AGREEMENT_SERIESCANDIDATES_H
#define WEFT_LIB_APPROXIMATION_AGREEMENT_SERIESCANDIDATES_H

#include "Approximation/Fitting/Minimax.h"
#include "weft/Dialect/Packed/IR/PackedOps.h"

namespace weft::approx {

/// Each candidate is a truncated Chebyshev expansion. Its mean error is lower
/// than a minimax polynomial's, and a classifier's scores average the errors of
/// many elements.
class SeriesCandidates {
public:
  struct Candidate {
    ChebyshevSeries series;
    /// The range within which a guard must keep the operand.
    Interval trusted;
    /// In products of ciphertexts.
    double cost;
    /// The error at evenly spaced points of the range that the samples reach.
    Points errors;
  };

  /// None unless the map has a calibrated operand, and is continuous there.
  static std::optional<SeriesCandidates> find(packed::MapOp op);

  /// For each candidate, the sum of its errors at `operands` times `gradient`.
  /// To first order, that is the error in the score whose gradient this is.
  Points weighErrors(ArrayRef<double> operands,
                     ArrayRef<double> gradient) const;

  /// Records a candidate on the map, and its trusted range on the promise.
  void apply(const Candidate &candidate);

  packed::MapOp op;
  /// In order of cost.
  std::vector<Candidate> all;

private:
  SeriesCandidates(packed::MapOp op, Interval seen) : op(op), seen(seen) {}

  void addExpansions(const rt::Formula &formula, Interval trusted);

  Interval seen;
};

} // namespace weft::approx

#endif // WEFT_LIB_APPROXIMATION_AGREEMENT_SERIESCANDIDATES_H
