// What an app will take to run. Include weft/Compiler.h for it.

#ifndef WEFT_COMPILER_REPORT_H
#define WEFT_COMPILER_REPORT_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft {

/// All of it is known before any key exists. Times are the cost model's, for
/// one evaluation on `planTarget`, and on a CPU for one core.
struct Report {
  /// The operations whose locations have one name, as in `loc("conv1")`, or
  /// else one line.
  struct Layer {
    /// Such as "conv1" or "line 12". Work of no layer is called "other".
    std::string name;
    /// The levels of the layer's values.
    unsigned highestLevel = 0;
    unsigned lowestLevel = 0;
    std::uint64_t bootstraps = 0;
    /// The time of the layer's own work, and that of its bootstraps.
    double milliseconds = 0;
    double bootstrapMilliseconds = 0;
  };

  std::string planTarget;
  unsigned logN = 0;
  /// For a classifier that was compiled for an agreement, the one to expect.
  std::optional<double> agreement;
  /// For each result, a bound on its absolute error.
  std::vector<double> errors;

  double milliseconds = 0;
  std::uint64_t bootstraps = 0;
  std::uint64_t keySwitches = 0;

  /// What is sent: the evaluation keys once, and then the encrypted inputs and
  /// results of each evaluation. A file has about a kilobyte more.
  std::uint64_t keyBytes = 0;
  std::uint64_t inputBytes = 0;
  std::uint64_t outputBytes = 0;
  /// The evaluator's memory for keys, weights and ciphertexts.
  std::uint64_t memoryBytes = 0;

  /// In the order of the program. An app that was loaded has none.
  std::vector<Layer> layers;
};

struct LayerAccuracy {
  /// As in `Report::Layer`.
  std::string name;
  /// The largest error that the layer's result has gathered so far is 2^-bits
  /// of that result's largest element.
  double bits = 0;
};

} // namespace weft

#endif // WEFT_COMPILER_REPORT_H
