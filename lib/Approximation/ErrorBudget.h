// Divides the error that a function's results may have among its `ckks.map`s.

#ifndef WEFT_LIB_APPROXIMATION_ERRORBUDGET_H
#define WEFT_LIB_APPROXIMATION_ERRORBUDGET_H

#include "MapSites.h"
#include "weft/Approximation/Approximation.h"
#include "weft/Interpreter/Precision.h"

namespace weft::approx {

/// The error that all approximations together may add to a result, in the
/// result's unit: half of 2^-precision. The other half is left for noise, and
/// for the rounding that hides the noise.
inline double getAllowedError(unsigned precision) {
  return std::exp2(-(precision + 1.0));
}

/// An approximant for each map, and the errors that they cause together.
struct ErrorAllocation {
  DenseMap<ckks::MapOp, Approximant> approximants;
  /// For each result, the error that the approximants add to it, and the unit
  /// that they were fitted for.
  SmallVector<ckks::ErrorPlan> errors;
};

/// The cheapest approximant for one of `all` sites. Fails, with a diagnostic
/// that names a precision within reach, if none meets the request.
FailureOr<Approximant> fitSite(const MapSites &all, const MapSite &site,
                               FitRequest request, unsigned precision);

class ErrorBudget {
public:
  /// Finds the maps of `function`, and simulates how much the rest of the
  /// function amplifies their errors.
  static FailureOr<ErrorBudget> measure(func::FuncOp function,
                                        const ckks::Trace &trace);

  const MapSites &getSites() const { return *sites; }
  double getUsualUnit(size_t result) const {
    return units.results[result].usualUnit;
  }

  /// Fits an approximant to every map. Errors are measured in each result's
  /// smallest unit, or in its usual unit if the smallest is out of reach or
  /// likely to add a bootstrap. Fails, with a diagnostic, at a map that cannot
  /// be fitted for the usual unit either.
  FailureOr<ErrorAllocation>
  allocate(const ApproximationOptions &options) const;
  /// Gains assume that the errors of all elements add up, which in a large
  /// network overestimates them a hundredfold. If the function has samples,
  /// this simulates the approximants themselves, and loosens them while their
  /// errors stay well within the budget.
  LogicalResult loosen(func::FuncOp function,
                       const ApproximationOptions &options,
                       ErrorAllocation &allocation) const;
  /// The allocation of only those maps whose degree the user has fixed.
  ErrorAllocation getFixed() const;
  void warnOfFixedDegrees(unsigned precision,
                          const ErrorAllocation &allocation) const;

private:
  /// Maps that share one part of the budget, and their gains: the errors that
  /// appear further on if each map is off by its `getErrorScale`, or by the
  /// error of its fixed degree.
  struct Group {
    SmallVector<const MapSite *> sites;
    /// For each result of the function, the error that the group causes in it.
    SmallVector<double> results;
    /// For each map that has a jump or rests on a proof, the error that the
    /// group causes in its operand.
    DenseMap<const MapSite *, double> operands;
  };

  LogicalResult measureGains(func::FuncOp function, Group &group);
  /// The largest of a group's gains, in the results' units.
  double getGain(const Group &group, ckks::ErrorUnit unit,
                 unsigned precision) const;
  /// The largest error of a group that keeps the operands of later maps within
  /// what their polynomials are fitted on.
  double getMostError(const Group &group) const;
  FailureOr<ErrorAllocation> allocate(const ApproximationOptions &options,
                                      ckks::ErrorUnit unit,
                                      double looseness = 1) const;
  /// For each result, the largest error that the approximants cause on inputs
  /// like the samples.
  FailureOr<SmallVector<double>>
  simulateErrors(func::FuncOp function,
                 const ErrorAllocation &allocation) const;
  /// An estimate of the whole function's multiplicative depth with these
  /// approximants.
  unsigned getDepth(const ErrorAllocation &allocation) const;

  const ckks::Trace *trace = nullptr;
  std::unique_ptr<MapSites> sites;
  std::vector<Group> free;
  std::vector<Group> fixed;
  /// The last simulation's estimate, kept only for the units of the results.
  ckks::ErrorEstimate units;
};

} // namespace weft::approx

#endif // WEFT_LIB_APPROXIMATION_ERRORBUDGET_H
