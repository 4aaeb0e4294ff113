// `weft::App`: saving, loading, simulating and evaluating a compiled program.

#include "AppState.h"
#include "LoadEvaluator.h"
#include "Options.h"
#include "weft/Support/WithFolder.h"
#include "weft/detail/api/Handles.h"
#include "weft/detail/store/NewFile.h"

namespace weft {

namespace fs = std::filesystem;

AppState::AppState(std::unique_ptr<ParsedModule> module,
                   rns::LoweredProgram lowered, rt::Signature signature,
                   std::string targetName)
    : program(rt::Handles::wrap(std::move(signature))),
      targetName(std::move(targetName)), module(std::move(module)),
      lowered(std::move(lowered)) {}

AppState::AppState(const rt::StoredFile &file)
    : stored(file), program(rt::Handles::wrap(file.signature)),
      targetName(stored->getTarget()) {}

ParsedModule &AppState::getModule() {
  std::scoped_lock lock(parsing);
  if (!module) {
    module = stored->parse();
    lowered = module->require(rns::LoweredProgram::get(module->get()));
  }
  return *module;
}

const rns::LoweredProgram &AppState::getLowered() {
  getModule();
  return lowered;
}

void checkEncrypts(Target target) {
  if (target == Target::Simulate)
    throw Error("the target simulate encrypts nothing, so its app can only be "
                "simulated");
}

static App readApp(const rt::StoredFile &file) {
  return AppState::wrap(std::make_shared<AppState>(file));
}

App App::load(const fs::path &path) {
  return readApp(rt::StoredFile(rt::findPart(path, rt::kServerFileName)));
}

App App::deserialize(std::string_view bytes) {
  return readApp(rt::StoredFile("the bytes", bytes));
}

void App::serialize(const ByteSink &sink) const {
  checkEncrypts(resolve(target()));
  rt::ServerPart part{state->targetName, {}};
  {
    std::scoped_lock lock(state->mutex);
    part.module = StoredModule::encode(state->getModule());
  }
  rt::saveServer(sink, rt::signatureOf(state->program), part);
}

std::string App::serialize() const {
  std::string bytes;
  serialize([&](std::string_view piece) { bytes += piece; });
  return bytes;
}

void App::save(const fs::path &folder) const {
  withFolder(folder, [&] {
    rt::NewFile server(folder / rt::kServerFileName, rt::FileKind::Server);
    rt::NewFile client(folder / rt::kClientFileName, rt::FileKind::Client);
    serialize([&](std::string_view bytes) { server.write(bytes); });
    program().serialize([&](std::string_view bytes) { client.write(bytes); });
    // Both parts are on disk before either replaces an old one.
    server.close();
    client.close();
    server.publish();
    client.publish();
    client.syncFolder();
  });
}

Program App::program() const { return state->program; }

CompileOptions::Target App::target() const {
  return parseCompileTarget(state->targetName);
}

std::vector<unsigned> App::publicArguments() const {
  const rt::Signature &signature = rt::signatureOf(state->program);
  std::vector<unsigned> positions;
  // A stored app is parsed only if it has any.
  for (unsigned i = 0; positions.size() < signature.publicInputs.size(); ++i)
    if (state->getLowered().isPublic(i))
      positions.push_back(i);
  return positions;
}

Tensors roundResults(const rt::Signature &signature, Tensors results) {
  for (auto [output, result] : llvm::enumerate(results))
    result = rt::roundResult(signature, output, result);
  return results;
}

static void checkArguments(const rns::LoweredProgram &program,
                           ArrayRef<Slots> arguments) {
  const rt::Signature &signature = program.getSignature();
  size_t count = signature.inputs.size() + signature.publicInputs.size();
  if (arguments.size() != count)
    throw Error("the program takes " + std::to_string(count) +
                " argument(s), but got " + std::to_string(arguments.size()));
  for (size_t position = 0; position < count; ++position)
    try {
      rt::checkInput(program.getInput(position), arguments[position]);
    } catch (const Error &error) {
      throw Error("argument " + std::to_string(position) + ": " + error.what());
    }
}

static const AppSimulator &getSimulator(AppState &state,
                                        ArrayRef<Slots> arguments) {
  if (!state.simulator)
    throw Error("an app that was loaded cannot be simulated; compile its "
                "source instead");
  checkArguments(state.getLowered(), arguments);
  return *state.simulator;
}

std::vector<LayerAccuracy>
App::measureAccuracy(const std::vector<Slots> &arguments) const {
  return getSimulator(*state, arguments).measureAccuracy(*state, arguments);
}

std::vector<Slots> App::simulateComplex(const std::vector<Slots> &arguments,
                                        uint64_t seed) const {
  Tensors results = roundResults(
      rt::signatureOf(state->program),
      getSimulator(*state, arguments).run(*state, arguments, seed));
  return {std::make_move_iterator(results.begin()),
          std::make_move_iterator(results.end())};
}

std::vector<std::vector<double>>
App::simulate(const std::vector<std::vector<double>> &arguments,
              uint64_t seed) const {
  for (auto [output, spec] :
       llvm::enumerate(rt::signatureOf(state->program).outputs))
    if (spec.isComplex)
      throw Error("output " + std::to_string(output) +
                  " is complex; use simulateComplex");
  std::vector<Slots> complexArguments;
  complexArguments.reserve(arguments.size());
  for (const std::vector<double> &argument : arguments)
    complexArguments.emplace_back(argument.begin(), argument.end());
  return getRealParts(simulateComplex(complexArguments, seed));
}

std::vector<std::vector<double>> getRealParts(ArrayRef<Slots> tensors) {
  std::vector<std::vector<double>> reals;
  for (const Slots &tensor : tensors)
    llvm::transform(tensor, std::back_inserter(reals.emplace_back()),
                    [](Complex element) { return element.real(); });
  return reals;
}

Evaluator App::makeEvaluator(const EvaluationKeys &keys,
                             std::optional<CompileOptions::Target> target,
                             const Observer &observer) const {
  return makeEvaluator([&] { return keys; }, {.target = target}, observer);
}

Evaluator App::makeEvaluator(const std::function<EvaluationKeys()> &getKeys,
                             const EvaluatorOptions &options,
                             const Observer &observer) const {
  return loadEvaluator(*this, getKeys, options, observer).evaluator;
}

} // namespace weft
