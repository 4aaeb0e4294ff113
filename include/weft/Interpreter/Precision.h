// Estimates the precision of a program by simulating it on made-up inputs.

#ifndef WEFT_INTERPRETER_PRECISION_H
#define WEFT_INTERPRETER_PRECISION_H

#include "weft/Interpreter/Simulator.h"

namespace weft::ckks {

/// A result's error must be within 2^-precision of its unit. The unit is 1, or
/// the result's largest element if that is larger, or the bound of its range if
/// that is below 1. So it varies from run to run, and this says which value a
/// plan provides for.
enum class ErrorUnit {
  /// The least unit that the result's range allows, so that no result is too
  /// small.
  Smallest,
  /// Plans for results of the size that typical inputs give. Decryption refuses
  /// a result that is too small to have the precision.
  Usual,
};

/// The two kinds of error of a `SimulatedSlot`: the noise of the ciphertexts,
/// and the rounding of plaintext factors.
struct Errors {
  double noise = 0;
  double rounding = 0;

  double sum() const { return noise + rounding; }
  void merge(Errors other) {
    noise = std::max(noise, other.noise);
    rounding = std::max(rounding, other.rounding);
  }
  Errors operator*(double factor) const {
    return {noise * factor, rounding * factor};
  }
  Errors operator/(double unit) const {
    return {noise / unit, rounding / unit};
  }
};

struct ErrorEstimate {
  struct Result {
    /// The absolute errors of the worst element in any simulated run.
    Errors errors;
    /// The unit for `ErrorUnit::Smallest` and for `ErrorUnit::Usual`, as powers
    /// of two. If the function has samples, both are for inputs like those.
    double smallestUnit;
    double usualUnit;

    double getUnit(ErrorUnit unit) const {
      return unit == ErrorUnit::Smallest ? smallestUnit : usualUnit;
    }
  };

  /// The worst error of any result, or of a promise with a `ckks.unit`, as a
  /// fraction of its unit.
  Errors getRelative(ErrorUnit unit) const;
  /// Whether `ErrorUnit::Smallest` and `ErrorUnit::Usual` are the same for
  /// every result.
  bool hasOneUnit() const;

  SmallVector<Result> results;
  /// The worst error of any promise with a `ckks.unit`, as a fraction of that
  /// unit.
  Errors promises;
};

/// A rough estimate only guides a search, so a large program gets fewer runs.
enum class Effort { Rough, Full };

/// Simulates a function on its samples, or else on inputs drawn from the
/// arguments' ranges, and returns the worst errors. For a function with levels,
/// `valueBits` is the `value_bits` of its plan.
FailureOr<ErrorEstimate> estimateError(func::FuncOp function,
                                       SimulationOptions options,
                                       unsigned valueBits = 0,
                                       Effort effort = Effort::Full);

} // namespace weft::ckks

#endif // WEFT_INTERPRETER_PRECISION_H
