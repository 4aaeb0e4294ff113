#include "LoadEvaluator.h"

#include "Executable.h"
#include "Host/Engines.h"
#include "Host/Host.h"
#include "Host/Memory.h"
#include "Options.h"
#include "ReferenceBackend.h"
#include "weft/Compiler/Activity.h"
#include "weft/detail/api/Handles.h"

#include <chrono>

namespace weft {

/// Parses a stored app's module, which takes seconds if it is large.
static void readModule(AppState &state, const Observer &observer) {
  if (!state.stored)
    return;
  Activity activity(observer, "Reading the program");
  state.getModule();
}

static Executable getExecutable(AppState &state, Target target,
                                const Cache &cache, const Observer &observer) {
  if (auto cached = Executable::findInCache(state, target, cache))
    return std::move(*cached);
  readModule(state, observer);
  Executable executable = Executable::derive(state, target);
  executable.addToCache(state, target, cache);
  return executable;
}

static LoadedEvaluator
timeLoading(const Program &program, const Observer &observer,
            function_ref<std::unique_ptr<rt::Backend>()> load) {
  Activity activity(observer, "Loading the keys and weights");
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
  Evaluator evaluator = rt::Handles::wrap(program, load());
  return {
      evaluator,
      std::chrono::duration<double, std::milli>(Clock::now() - start).count()};
}

LoadedEvaluator loadEvaluator(const App &app,
                              const std::function<EvaluationKeys()> &getKeys,
                              const EvaluatorOptions &options,
                              const Observer &observer,
                              unsigned keptEvaluations) {
  AppState &state = AppState::of(app);
  const rt::Signature &signature = rt::signatureOf(state.program);
  Target target = resolve(options.target ? *options.target : app.target());
  checkEncrypts(target);
  auto checkAndGetKeys = [&](const Requirements &needed) {
    checkAvailable(target, needed.arithmetic);
    checkMemory(signature, needed.memory, needed.instances, target,
                options.streamedSets, keptEvaluations);
    auto keys = rt::Handles::of(getKeys());
    rt::checkKeysAreFor(signature, *keys);
    return keys;
  };

  if (target == Target::Reference) {
    readModule(state, observer);
    auto keys = checkAndGetKeys(Requirements::of(state));
    return timeLoading(state.program, observer,
                       [&] { return makeReferenceBackend(app, keys); });
  }

  Cache cache(observer);
  Executable executable = getExecutable(state, target, cache, observer);
  auto keys = checkAndGetKeys(executable.requirements);
  rt::CompiledProgram program{signature, executable.schedule.view(),
                              rt::weightsChecksum(executable.weights),
                              prepareEngine(std::move(executable.kernels),
                                            target, executable.arithmetic,
                                            signature.ring.logN, cache,
                                            observer),
                              executable.requirements.instances};
  return timeLoading(state.program, observer, [&] {
    return rt::makeEngineBackend(program, *keys, executable.weights);
  });
}

} // namespace weft
