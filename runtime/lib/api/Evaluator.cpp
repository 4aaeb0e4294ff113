// `weft::Evaluator`, which checks and unwraps ciphertexts for a `Backend`.

#include "support/ForkAwareMutex.h"
#include "weft/contract/Names.h"
#include "weft/detail/api/Handles.h"

#include <mutex>
#include <utility>

namespace weft {

using namespace detail;

struct detail::EvaluatorState {
  explicit EvaluatorState(std::unique_ptr<Backend> backend)
      : backend(std::move(backend)) {}

  /// A back end holds the inputs and results of one evaluation at a time.
  ForkAwareMutex mutex;
  std::unique_ptr<Backend> backend;
};

Evaluator Handles::wrap(const Program &program,
                        std::unique_ptr<Backend> backend) {
  return {program, std::make_shared<EvaluatorState>(std::move(backend))};
}

Backend &Handles::of(const Evaluator &evaluator) {
  return *evaluator.state->backend;
}

static std::unique_ptr<Backend> load(const CompiledProgram &compiled,
                                     const EvaluationKeySet &keys,
                                     const std::filesystem::path &weightsPath) {
  if (!compiled.makeEngine)
    throw Error("the client's part of " + quote(compiled.signature.name) +
                " has no code; an evaluator needs the program from its "
                "generated header, or App::makeEvaluator");
  return makeEngineBackend(
      compiled, keys,
      weightsPath.empty()
          ? std::vector<double>()
          : loadWeights(StoredFile(weightsPath), compiled.signature));
}

Evaluator::Evaluator(const Program &program, const EvaluationKeys &keys,
                     const std::filesystem::path &weightsPath)
    : Evaluator(program,
                std::make_shared<EvaluatorState>(load(
                    Handles::of(program), *Handles::of(keys), weightsPath))) {}

void Evaluator::setPublicInputs(std::span<const std::vector<double>> inputs) {
  std::scoped_lock lock(state->mutex);
  state->backend->setPublicInputs(inputs);
}

std::vector<Ciphertext>
Evaluator::evaluate(std::span<const Ciphertext> inputs) const {
  std::vector<const EncryptedTensor *> tensors = unwrapInputs(program, inputs);
  std::scoped_lock lock(state->mutex);
  // A stream has the fastest way to a device: one packed copy of pinned memory.
  std::vector<EncryptedTensor> outputs;
  state->backend->stream(
      /*sets=*/1,
      [&](size_t, std::vector<EncryptedTensor> &) { return tensors; },
      [&](size_t, std::vector<EncryptedTensor> &results) {
        outputs = std::exchange(results, {});
      });
  return wrapTensors(program, FileKind::Results, std::move(outputs));
}

/// As `unwrapInputs`, with the number of the set in a refusal.
static std::vector<const EncryptedTensor *>
unwrapSet(const Program &program, size_t set,
          std::span<const Ciphertext> inputs) {
  try {
    return unwrapInputs(program, inputs);
  } catch (const Error &error) {
    throw Error("set " + std::to_string(set) + ": " + error.what());
  }
}

std::vector<std::vector<Ciphertext>>
Evaluator::evaluateMany(std::span<const std::vector<Ciphertext>> sets) const {
  // A wrong set is refused before any evaluation starts.
  for (size_t set = 0; set < sets.size(); ++set)
    unwrapSet(program, set, sets[set]);
  std::vector<std::vector<Ciphertext>> outputs;
  evaluateStream(
      sets.size(), [&](size_t set) { return sets[set]; },
      [&](size_t, std::vector<Ciphertext> results) {
        outputs.push_back(std::move(results));
      });
  return outputs;
}

void Evaluator::evaluateStream(size_t sets, const SetReader &read,
                               const SetWriter &write) const {
  // The back end borrows a set's inputs, so they live until its results come.
  std::vector<std::vector<Ciphertext>> underWay(sets);
  std::scoped_lock lock(state->mutex);
  state->backend->stream(
      sets,
      [&](size_t set, std::vector<EncryptedTensor> &) {
        underWay[set] = read(set);
        return unwrapSet(program, set, underWay[set]);
      },
      [&](size_t set, std::vector<EncryptedTensor> &results) {
        underWay[set].clear();
        write(set, wrapTensors(program, FileKind::Results,
                               std::exchange(results, {})));
      });
}

} // namespace weft
