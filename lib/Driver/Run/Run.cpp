#include "weft/Driver/Run.h"

#include "Compiler/OneStepRun.h"
#include "Driver/Common/OpenSource.h"
#include "Driver/Common/Progress.h"
#include "Flags.h"
#include "Inputs.h"
#include "Process.h"
#include "Profile.h"
#include "Report.h"
#include "Results.h"
#include "weft/Dialect/CKKS/IR/Instances.h"
#include "weft/Driver/OutputFiles.h"
#include "llvm/Support/Format.h"

namespace weft {

/// Refuses flags that do not go together, and a target that cannot run here.
static void checkFlags(const RunOptions &options,
                       const CompileOptions &compileOptions) {
  if (options.testSeed && compileOptions.security != Security::None)
    throw Error(
        "--test-seed makes the keys known, so it needs --security=none");
  if (options.repeat == 0)
    throw Error("--repeat must be at least 1");
  checkRunsHere(compileOptions);
  CompileOptions::Target target = chooseTarget(compileOptions);
  if ((options.profile || options.stream) &&
      (target == CompileOptions::Target::Reference ||
       target == CompileOptions::Target::Simulate))
    throw Error(std::string(options.profile ? "--profile" : "--stream") +
                " needs a target that runs kernels");
}

/// Throws unless the compiled program accepts the inputs, which came from
/// `paths`.
static void checkInputs(const rns::LoweredProgram &program,
                        ArrayRef<Tensors> sets, ArrayRef<std::string> paths,
                        ArrayRef<bool> isCalibrated) {
  for (auto [set, inputs] : llvm::enumerate(sets))
    for (auto [position, path, input] : llvm::enumerate(paths, inputs)) {
      bool isPublic = program.isPublic(position);
      if (isPublic && input != sets.front()[position])
        throw Error(path + ": it holds an input for each instance, but this "
                           "argument is public, and all instances share it");
      checkInput(nameInstance(path, set, isPublic ? 1 : sets.size()),
                 program.getInput(position), input, isCalibrated[position]);
    }
}

static void printMeasurements(const RunOptions &options,
                              const Execution &execution,
                              const std::optional<Profile> &profile) {
  if (execution.precisionBits)
    llvm::outs() << llvm::format("precision: %.1f bits\n",
                                 *execution.precisionBits);
  if (options.repeat > 1)
    llvm::outs() << llvm::format("evaluation: %.3f ms, the median of %u\n",
                                 execution.milliseconds, options.repeat);
  if (execution.streamMilliseconds)
    llvm::outs() << llvm::format("in a stream: %.3f ms, the mean of %u\n",
                                 *execution.streamMilliseconds, options.repeat);
  if (profile)
    llvm::outs() << profile->formatTables() << "\ntrace: " << *options.profile
                 << '\n';
}

void run(const RunOptions &options) {
  CompileOptions compileOptions = parseFlags(options);
  checkFlags(options, compileOptions);
  std::vector<std::string> read = listSourceFiles(options, compileOptions);
  llvm::append_range(read, options.inputs);
  OutputFiles files(read);

  OneStepRun oneStep(openSource(options.program), compileOptions,
                     {.repeat = options.repeat,
                      .testSeed = options.testSeed,
                      .check = options.check,
                      .profile = options.profile.has_value(),
                      .stream = options.stream},
                     getTerminalObserver());
  func::FuncOp entry = oneStep.getEntry();
  checkOutputCount(entry.getName(), oneStep.getPorts().outputs.size(),
                   options.outputs);
  unsigned instances = compileOptions.instances.value_or(1);
  std::vector<Tensors> sets =
      readInputs(entry, oneStep.getPorts().inputs, options.inputs,
                 instances != 1 ? instances : ckks::getInstances(entry));
  for (const std::string &path : options.outputs)
    files.reserve(path);
  if (!options.report.empty())
    files.reserve(options.report);
  if (options.profile)
    files.reserve(*options.profile);

  auto checkSets = [&](const rns::LoweredProgram &program) {
    checkInputs(program, sets, options.inputs, oneStep.getCalibratedInputs());
  };
  Program program = oneStep.compile(sets, checkSets);
  reuseFreedMemory();
  Execution execution = oneStep.execute();

  const rns::LoweredProgram &lowered = oneStep.getLowered();
  if (!options.report.empty())
    files.set(options.report,
              formatReport(lowered, oneStep.getLevels(), execution));
  std::optional<Profile> profile;
  if (options.profile) {
    profile.emplace(lowered.getFunction(), execution.launchMicroseconds);
    files.set(*options.profile, profile->formatTrace());
  }
  deliver(program, ArrayRef(execution.results).take_front(sets.size()),
          options.outputs, files);
  printMeasurements(options, execution, profile);
}

} // namespace weft
