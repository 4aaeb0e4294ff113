// What he-run does in one step.

#ifndef WEFT_DRIVER_RUN_H
#define WEFT_DRIVER_RUN_H

#include "weft/Support/LLVM.h"

#include <optional>
#include <string>
#include <vector>

namespace weft {

/// The flags that say what to compile, and how. One that is absent takes its
/// default.
struct CompileFlags {
  std::string program;
  std::optional<std::string> entry;
  std::optional<std::string> target;
  std::optional<std::string> security;
  std::optional<unsigned> precision;
  std::optional<double> agreement;
  std::string pipelineOptions;
  /// A file of samples for each argument, or none.
  std::vector<std::string> calibrate;
  std::vector<unsigned> secret;
};

struct RunOptions : CompileFlags {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string report;
  std::optional<uint64_t> testSeed;
  unsigned repeat = 1;
  bool check = false;
  /// Where the trace goes, if the run is profiled.
  std::optional<std::string> profile;
  /// Whether to also time a stream of evaluations, with the transfers from and
  /// to the host's memory.
  bool stream = false;
};

/// Compiles, makes keys, encrypts, evaluates and decrypts. Throws
/// `weft::Error`.
void run(const RunOptions &options);

} // namespace weft

#endif // WEFT_DRIVER_RUN_H
