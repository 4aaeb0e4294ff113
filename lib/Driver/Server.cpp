#include "Server.h"

#include "ProgramCache.h"
#include "weft/Dialect/CKKS/IR/Instances.h"
#include "weft/Interpreter/Reference.h"

namespace weft {

unsigned Server::getInstances() const {
  return ckks::getInstances(program.getFunction());
}

LogicalResult Server::build() {
  if (isInterpreted())
    return success();
  // Neither the name nor the instances are to be part of the cache's key.
  auto module = program.getFunction()->getParentOfType<ModuleOp>();
  Attribute instances = module->removeAttr(ckks::kInstancesAttr);
  FailureOr<EmittedProgram> emitted = emitProgram(module, target, "cached");
  if (instances)
    module->setAttr(ckks::kInstancesAttr, instances);
  if (failed(emitted))
    return failure();
  compiled = loadProgram(*emitted, target);
  compiled.instances = getInstances();
  weights = std::move(emitted->weights);
  return success();
}

void Server::load(std::unique_ptr<rt::EvaluationKeySet> keys,
                  ArrayRef<Slots> publicInputs) {
  std::vector<std::vector<double>> publics;
  for (const Slots &input : publicInputs)
    llvm::transform(input, std::back_inserter(publics.emplace_back()),
                    [](Complex element) { return element.real(); });
  if (isInterpreted()) {
    interpreter.keys = std::move(keys);
    interpreter.publics = std::move(publics);
    return;
  }
  loaded.emplace(compiled, *keys, std::exchange(weights, {}));
  loaded->setPublicInputs(publics);
}

void Server::setInputs(ArrayRef<Ciphertexts> sets) {
  inputs = sets;
  if (!isInterpreted())
    for (auto [instance, set] : llvm::enumerate(sets))
      loaded->setInputs(set, instance);
}

LogicalResult Server::run() {
  if (!isInterpreted()) {
    loaded->run();
    return success();
  }
  interpreter.outputs.clear();
  for (const Ciphertexts &set : inputs) {
    FailureOr<Ciphertexts> outputs =
        rns::interpret(program, *interpreter.keys, set, interpreter.publics);
    if (failed(outputs))
      return failure();
    interpreter.outputs.push_back(std::move(*outputs));
  }
  return success();
}

std::vector<Ciphertexts> Server::getOutputs() {
  if (isInterpreted())
    return std::move(interpreter.outputs);
  std::vector<Ciphertexts> outputs(inputs.size());
  for (auto [instance, set] : llvm::enumerate(outputs))
    set = loaded->getOutputs(instance);
  return outputs;
}

LogicalResult Server::runAll(size_t sets,
                             function_ref<Ciphertexts(size_t)> read,
                             function_ref<void(size_t, Ciphertexts)> write) {
  if (sets > 1 && !isInterpreted()) {
    loaded->stream(
        sets,
        [&](size_t set, Ciphertexts &storage) {
          storage = read(set);
          return getAddresses(storage);
        },
        [&](size_t set, Ciphertexts &outputs) {
          write(set, std::exchange(outputs, {}));
        });
    return success();
  }
  for (size_t set = 0; set < sets; ++set) {
    Ciphertexts tensors = read(set);
    setInputs(ArrayRef(&tensors, 1));
    if (failed(run()))
      return failure();
    write(set, std::move(getOutputs().front()));
  }
  return success();
}

} // namespace weft
