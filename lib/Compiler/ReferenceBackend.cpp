#include "ReferenceBackend.h"

#include "AppState.h"
#include "weft/Dialect/CKKS/IR/Publics.h"
#include "weft/Interpreter/Reference.h"
#include "weft/contract/Names.h"
#include "weft/contract/PublicInputs.h"

namespace weft {
namespace {

using EncryptedTensors = std::vector<rt::EncryptedTensor>;

class ReferenceBackend final : public rt::Backend {
public:
  ReferenceBackend(const App &app,
                   std::shared_ptr<const rt::EvaluationKeySet> keys)
      : app(app), keys(std::move(keys)) {}

  void setPublicInputs(std::span<const std::vector<double>> given) override {
    AppState &state = AppState::of(app);
    std::scoped_lock lock(state.mutex);
    // This refuses bad inputs at once, as an engine does. Each run computes the
    // values again.
    rt::evaluatePublicInputs(
        keys->signature(),
        ckks::getPublicFormula(state.getLowered().getFunction()), given);
    publicInputs.assign(given.begin(), given.end());
  }

  void setInputs(std::span<const rt::EncryptedTensor *const> given,
                 uint32_t instance) override {
    inputs.resize(std::max<size_t>(inputs.size(), instance + 1));
    inputs[instance] = checkAndCopy(given);
  }

  void run() override {
    outputs.clear();
    for (const EncryptedTensors &set : inputs)
      outputs.push_back(interpret(set));
  }

  std::vector<double> timeLaunches() override {
    throw Error("the reference target has no launches to time");
  }

  EncryptedTensors getOutputs(uint32_t instance) override {
    return outputs.at(instance);
  }

  void stream(size_t sets, const rt::LoadedProgram::Reader &read,
              const rt::LoadedProgram::Writer &write) override {
    for (size_t set = 0; set < sets; ++set) {
      EncryptedTensors storage;
      EncryptedTensors results = interpret(checkAndCopy(read(set, storage)));
      write(set, results);
    }
  }

private:
  EncryptedTensors
  checkAndCopy(std::span<const rt::EncryptedTensor *const> given) const {
    rt::checkInputsAreFor(keys->signature(), keys->id(), given);
    auto tensors = llvm::make_pointee_range(given);
    return {tensors.begin(), tensors.end()};
  }

  EncryptedTensors interpret(const EncryptedTensors &set) const {
    const rt::Signature &signature = keys->signature();
    if (publicInputs.size() != signature.publicInputs.size())
      throw Error("the program " + rt::quote(signature.name) +
                  " cannot run before its public inputs are set");
    AppState &state = AppState::of(app);
    std::scoped_lock lock(state.mutex);
    return state.getModule().require(
        rns::interpret(state.getLowered(), *keys, set, publicInputs));
  }

  App app;
  std::shared_ptr<const rt::EvaluationKeySet> keys;
  std::vector<std::vector<double>> publicInputs;
  /// One set for each instance that was given inputs.
  std::vector<EncryptedTensors> inputs;
  std::vector<EncryptedTensors> outputs;
};

} // namespace

std::unique_ptr<rt::Backend>
makeReferenceBackend(const App &app,
                     std::shared_ptr<const rt::EvaluationKeySet> keys) {
  return std::make_unique<ReferenceBackend>(app, std::move(keys));
}

} // namespace weft
