// Replaces non-linear functions with polynomials, and calibrates and guards
// their ranges.

#ifndef WEFT_APPROXIMATION_APPROXIMATION_H
#define WEFT_APPROXIMATION_APPROXIMATION_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Dialect/CKKS/IR/Slots.h"

namespace weft {

/// Marks where an inlined call's `degree` applies. The operation that passes
/// the first argument in holds that degree, and those that pass the results out
/// hold 0.
constexpr StringLiteral kCallDegreeAttr = "call_degree";

/// Reads a file of samples for each input, and keeps them with the function. An
/// argument without a range takes one from its samples.
/// Where `inMemory` has an input's samples, end to end, no file is read, and
/// the path only names them in messages.
LogicalResult loadSamples(func::FuncOp function, ArrayRef<std::string> paths,
                          ArrayRef<std::optional<Slots>> inMemory = {});

/// Runs a function on ciphertexts on its stored samples, and adds a
/// `ckks.promise` of the range that each hidden value reaches, plus a margin.
/// Does nothing if the function has no samples, and only drops most of them if
/// it is calibrated already.
LogicalResult calibrate(func::FuncOp function);

struct ApproximationOptions {
  unsigned precision = 0;
  /// Whether the user has fixed the ring dimension, so that deeper circuits may
  /// not fit in the modulus.
  bool isRingFixed = false;
  bool guard = true;
};

/// Replaces each `ckks.map` with polynomials that are accurate enough for the
/// results' precision. Adds guards for the promised ranges and for ties in
/// comparisons.
LogicalResult approximateAndGuard(func::FuncOp function,
                                  const ApproximationOptions &options);

/// The outcome of error attribution: how the polynomials that replace a
/// function's maps affect the results on particular inputs.
struct AttributedError {
  /// The precision to approximate for, so that the results on these inputs have
  /// the precision that was wanted.
  unsigned precision;
  /// The source location of the map that adds the most error.
  Location culprit;
};

/// Finds a precision to approximate for that gives `wanted` bits on `inputs`,
/// trying precisions from `first` upwards. `function` must still have its
/// `ckks.map`s. If no precision is enough, fails with a diagnostic at the map
/// that adds the most error.
FailureOr<AttributedError> attributeApproximationError(func::FuncOp function,
                                                       ArrayRef<Slots> inputs,
                                                       unsigned wanted,
                                                       unsigned first);

} // namespace weft

#endif // WEFT_APPROXIMATION_APPROXIMATION_H
