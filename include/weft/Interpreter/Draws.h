// Draws random inputs within the arguments' ranges, for the simulations that
// estimate a program's errors.

#ifndef WEFT_INTERPRETER_DRAWS_H
#define WEFT_INTERPRETER_DRAWS_H

#include "weft/Analysis/SlotSelection.h"
#include "weft/Dialect/CKKS/IR/Samples.h"

#include <random>

namespace weft::ckks {

/// How the elements of an input are distributed over their range.
enum class Draw {
  Uniform,
  /// Each element is at a random end of its range, where products amplify
  /// errors the most.
  Extreme,
  /// Most elements are as near zero as their range allows, which makes results
  /// small.
  Sparse,
  /// All elements are at the same end of their range, where errors of one sign
  /// add up.
  Lowest,
  Highest,
};

/// One in this many elements of a sparse draw is not near zero.
constexpr unsigned kSparsity = 8;

/// Draws sets of inputs that encryption would accept. A set has a vector of
/// elements for each input of the program.
class InputDrawer {
public:
  /// Draws only the elements that `selection` lists, but all indices of a
  /// one-hot input.
  InputDrawer(ArrayRef<Port> inputs, const SlotSelection &selection);

  SmallVector<Slots> draw(Draw kind);
  /// Draws each element of input i near `centres[i]`. `radius` is the greatest
  /// distance, as a fraction of the width of the element's range.
  SmallVector<Slots> drawAround(ArrayRef<Complex> centres, double radius);
  /// Sample number `index`, moved to 1.5 times its distance from the mean of
  /// all samples.
  SmallVector<Slots> exaggerate(const Samples &samples, size_t index) const;
  /// `sample`, with one random element moved to an end of its range.
  SmallVector<Slots> stretch(SmallVector<Slots> sample);

  uint64_t nextSeed() { return random(); }

private:
  /// Builds a set of inputs whose real and imaginary parts are
  /// `part(input, position, isImaginary)`, clamped to their range and rounded
  /// to their resolution.
  SmallVector<Slots>
  makeInputs(function_ref<double(size_t, size_t, bool)> part) const;
  Range getRange(size_t input, size_t position) const;
  double uniform() { return std::ldexp(random() >> 11, -53); }

  ArrayRef<Port> inputs;
  SmallVector<SlotSelection::Elements, 0> elements;
  SmallVector<rt::TensorSpec, 0> specs;
  std::mt19937_64 random{0}; // NOLINT: plans must be reproducible.
};

} // namespace weft::ckks

#endif // WEFT_INTERPRETER_DRAWS_H
