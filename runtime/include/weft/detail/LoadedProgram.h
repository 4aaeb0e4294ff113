// The evaluator's side: a compiled program with its keys and weights in place.

#ifndef WEFT_DETAIL_LOADEDPROGRAM_H
#define WEFT_DETAIL_LOADEDPROGRAM_H

#include "weft/detail/Linker.h"
#include "weft/detail/Scheme.h"

#include <memory>
#include <span>
#include <vector>

namespace weft::detail {

class LoadedProgram {
public:
  /// Encodes the weights, and copies them and the keys to the engine.
  LoadedProgram(const CompiledProgram &program, const EvaluationKeySet &keys,
                std::span<const double> weights);

  void setInputs(std::span<const CiphertextData> inputs);
  /// As `setInputs`, for ciphertexts that are not next to each other.
  void setScatteredInputs(std::span<const CiphertextData *const> inputs);
  /// Evaluates on the inputs last set. It may be repeated.
  void run();
  /// As `run`, but with no two launches overlapping. Returns the microseconds
  /// of each of `Schedule::launches`, summed over the iterations of its loop.
  std::vector<double> timeLaunches();
  std::vector<CiphertextData> getOutputs();

private:
  void beginEvaluation();

  Signature signature;
  KeyId keyId;
  LinkedProgram linked;
  std::unique_ptr<Engine> engine;
  bool hasInputs = false;
  bool hasOutputs = false;
};

} // namespace weft::detail

#endif // WEFT_DETAIL_LOADEDPROGRAM_H
