#include "Execute.h"

#include "AppState.h"
#include "Host/Host.h"
#include "Host/Memory.h"
#include "LoadEvaluator.h"
#include "Options.h"
#include "weft/Compiler/Activity.h"
#include "weft/Dialect/CKKS/IR/Instances.h"
#include "weft/detail/api/Handles.h"
#include "weft/detail/cuda/Gpu.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"

#include <chrono>

namespace weft {

using Ciphertexts = std::vector<rt::EncryptedTensor>;

static double median(std::vector<double> times) {
  llvm::sort(times);
  return times[times.size() / 2];
}

/// The median time of `repeat` calls, in milliseconds.
static double measure(unsigned repeat, function_ref<void()> work) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (unsigned i = 0; i < repeat; ++i) {
    Clock::time_point start = Clock::now();
    work();
    times.push_back(
        std::chrono::duration<double, std::milli>(Clock::now() - start)
            .count());
  }
  return median(std::move(times));
}

static std::vector<double> timeLaunches(rt::Backend &backend, unsigned repeat) {
  // The first call sets up the timers.
  std::vector<std::vector<double>> samples(backend.timeLaunches().size());
  for (unsigned i = 0; i < repeat; ++i) {
    std::vector<double> times = backend.timeLaunches();
    for (auto [launch, time] : llvm::zip_equal(samples, times))
      launch.push_back(time);
  }
  std::vector<double> medians;
  llvm::transform(samples, std::back_inserter(medians), median);
  return medians;
}

/// Pointers to all limbs of a set of ciphertexts, which may be const.
static auto getLimbs(auto &ciphertexts) {
  std::vector<decltype(&ciphertexts[0].parts[0].polynomials[0][0])> all;
  for (auto &tensor : ciphertexts)
    for (auto &part : tensor.parts)
      for (auto &limbs : part.polynomials)
        llvm::append_range(all, llvm::make_pointer_range(limbs));
  return all;
}

static std::string getDigest(ArrayRef<Ciphertexts> sets) {
  llvm::SHA256 hash;
  for (const Ciphertexts &set : sets)
    for (const std::vector<uint64_t> *limb : getLimbs(set))
      hash.update(ArrayRef(reinterpret_cast<const uint8_t *>(limb->data()),
                           limb->size() * sizeof(uint64_t)));
  return llvm::toHex(hash.final(), /*LowerCase=*/true);
}

/// The milliseconds for each of `repeat` evaluations in one stream. Each must
/// give the very `outputs` that are decrypted afterwards.
static double
timeStream(rt::Backend &backend,
           ArrayRef<std::vector<const rt::EncryptedTensor *>> inputs,
           ArrayRef<Ciphertexts> outputs, unsigned repeat) {
  // No allocation is to be timed, so the results get their memory beforehand.
  // An untimed first stream gives the back end its own share of such memory.
  Ciphertexts blank = outputs.front();
  for (std::vector<uint64_t> *limb : getLimbs(blank))
    std::ranges::fill(*limb, 0);
  std::vector<Ciphertexts> kept(repeat * inputs.size(), blank);
  // Inputs that were used again would come from the caches.
  std::vector<Ciphertexts> copies;
  for (unsigned i = 0; i < repeat; ++i)
    for (const auto &set : inputs)
      llvm::append_range(copies.emplace_back(), llvm::make_pointee_range(set));
  auto readCopy = [&](size_t set, Ciphertexts &) {
    auto addresses = llvm::make_pointer_range(std::as_const(copies[set]));
    return std::vector<const rt::EncryptedTensor *>(addresses.begin(),
                                                    addresses.end());
  };
  backend.stream(
      rt::Transfers::kBuffers * inputs.size(),
      [&](size_t set, Ciphertexts &) { return inputs[set % inputs.size()]; },
      [&](size_t, Ciphertexts &results) { results = blank; });
  double milliseconds = measure(1, [&] {
    backend.stream(kept.size(), readCopy,
                   [&](size_t set, Ciphertexts &results) {
                     std::swap(results, kept[set]);
                   });
  });

  for (auto [set, results] : llvm::enumerate(kept))
    if (!std::ranges::equal(getLimbs(results),
                            getLimbs(outputs[set % outputs.size()]),
                            [](auto *a, auto *b) { return *a == *b; }))
      throw Error("internal error: set " + std::to_string(set) +
                  " of the stream has other results than it has alone");
  return milliseconds / repeat;
}

/// The public arguments of one set of inputs.
static Tensors selectPublic(const rns::LoweredProgram &program,
                            const Tensors &set) {
  Tensors selected;
  for (auto [position, input] : llvm::enumerate(set))
    if (program.isPublic(position))
      selected.push_back(input);
  return selected;
}

/// Encrypts the secret arguments of each instance.
static std::vector<std::vector<Ciphertext>>
encryptSets(const rns::LoweredProgram &program, const SecretKey &secret,
            ArrayRef<Tensors> sets) {
  std::vector<std::vector<Ciphertext>> encrypted(
      ckks::getInstances(program.getFunction()));
  for (auto [instance, set] : llvm::enumerate(encrypted))
    for (auto [position, input] : llvm::enumerate(sets[instance % sets.size()]))
      if (!program.isPublic(position))
        set.push_back(secret.encrypt(set.size(), input));
  return encrypted;
}

/// Runs `backend` on the inputs that it holds, and records what that takes.
static void timeRuns(const App &app, Target target, rt::Backend &backend,
                     unsigned repeat, Execution &execution) {
  bool isInterpreted = target == Target::Reference;
  if (!isInterpreted)
    execution.arithmetic =
        getArithmeticHere(AppState::of(app).getModule().get(), target);
  // The first evaluation also pays for page faults and for starting threads.
  if (repeat > 1 && !isInterpreted)
    backend.run();
  execution.milliseconds = measure(repeat, [&] { backend.run(); });
  if (target == Target::Cuda)
    if (auto gpu = rt::cuda::getGpuMemory())
      execution.gpuBytes = gpu->total - gpu->free;
}

TimedEvaluation timeEvaluation(const App &app, CompileOptions::Target target,
                               const Evaluator &evaluator,
                               std::span<const Ciphertext> inputs,
                               unsigned repeat) {
  Execution execution;
  execution.target = resolve(target);
  rt::Backend &backend = rt::Handles::of(evaluator);
  backend.setInputs(rt::unwrapInputs(app.program(), inputs), /*instance=*/0);
  timeRuns(app, execution.target, backend, repeat, execution);
  execution.peakHostBytes = getPeakHostBytes();
  return {rt::wrapTensors(app.program(), rt::FileKind::Results,
                          backend.getOutputs(/*instance=*/0)),
          std::move(execution), AppState::of(app).getLowered()};
}

Execution execute(const App &app, ArrayRef<Tensors> sets,
                  const ExecutionOptions &options, const Observer &observer,
                  const Inspector &inspect) {
  const rns::LoweredProgram &lowered = AppState::of(app).getLowered();
  Program program = app.program();
  Target target = resolve(app.target());
  bool isInterpreted = target == Target::Reference;

  Execution execution;
  std::optional<SecretKey> secret;
  std::vector<std::vector<Ciphertext>> encrypted;
  std::optional<Activity> activity;
  auto encryptAndMakeKeys = [&] {
    activity.emplace(observer, "Encrypting");
    execution.setupMilliseconds = measure(1, [&] {
      secret = rt::Handles::wrap(
          program,
          rt::Secret::generate(lowered.getSignature(), options.testSeed));
    });
    encrypted = encryptSets(lowered, *secret, sets);
    activity.emplace(observer, "Making keys");
    // An engine reads each limb of a key once, so the host need hold no copy.
    // The interpreter reads them in every run.
    std::optional<EvaluationKeys> keys;
    execution.setupMilliseconds += measure(1, [&] {
      keys = isInterpreted ? secret->makeEvaluationKeys()
                           : secret->streamEvaluationKeys();
    });
    activity.reset();
    return *keys;
  };
  LoadedEvaluator loaded =
      loadEvaluator(app, encryptAndMakeKeys,
                    {.streamedSets = options.stream ? UINT64_MAX : 0}, observer,
                    /*keptEvaluations=*/options.stream ? options.repeat : 0);
  execution.setupMilliseconds +=
      loaded.milliseconds + measure(1, [&] {
        loaded.evaluator.setPublicInputs(
            getRealParts(selectPublic(lowered, sets.front())));
      });

  // `Evaluator::evaluate` would also time the transfers, and run one instance.
  rt::Backend &backend = rt::Handles::of(loaded.evaluator);
  std::vector<std::vector<const rt::EncryptedTensor *>> inputs;
  for (auto [instance, set] : llvm::enumerate(encrypted))
    backend.setInputs(inputs.emplace_back(rt::unwrapInputs(program, set)),
                      instance);
  activity.emplace(observer, "Evaluating");
  timeRuns(app, target, backend, options.repeat, execution);
  if (options.profile)
    execution.launchMicroseconds = timeLaunches(backend, options.repeat);
  std::vector<Ciphertexts> outputs(inputs.size());
  for (auto [instance, set] : llvm::enumerate(outputs))
    set = backend.getOutputs(instance);
  if (options.stream)
    execution.streamMilliseconds =
        timeStream(backend, inputs, outputs, options.repeat);
  activity.reset();

  if (options.testSeed)
    execution.digest = getDigest(outputs);
  for (auto [instance, set] : llvm::enumerate(outputs)) {
    Tensors &results = execution.results.emplace_back();
    for (auto [index, output] : llvm::enumerate(set))
      results.push_back(rt::Handles::of(*secret).decrypt(
          index, output, [&](std::span<const Complex> unrounded) {
            inspect(instance, index, {unrounded.data(), unrounded.size()});
          }));
  }
  return execution;
}

} // namespace weft
