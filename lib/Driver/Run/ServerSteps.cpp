// The steps that see the program's code and weights: compile and eval.

#include "Driver/Common/OpenSource.h"
#include "Driver/Common/Progress.h"
#include "Flags.h"
#include "Inputs.h"
#include "Process.h"
#include "Report.h"
#include "weft/Driver/OutputFiles.h"
#include "weft/Driver/Steps.h"
#include "weft/Support/WithFolder.h"

namespace weft::steps {

namespace fs = std::filesystem;
using rt::FileKind;

static void checkHasSteps(CompileOptions::Target target) {
  if (target == CompileOptions::Target::Simulate)
    throw Error("the target simulate encrypts nothing, so it has no separate "
                "steps; give he-run the program and its inputs at once");
}

void compile(const CompileFlags &flags, const std::string &folder) {
  CompileOptions options = parseFlags(flags);
  checkHasSteps(chooseTarget(options));
  if (folder == "-")
    throw Error("-o names a folder, which cannot go to standard output");
  std::string clientPath = fs::path(folder) / rt::kClientFileName;
  std::string serverPath = fs::path(folder) / rt::kServerFileName;
  OutputFiles files(listSourceFiles(flags, options));
  // The outputs are checked before the long work. A new folder is removed again
  // meanwhile, so that a killed run leaves none behind.
  withFolder(folder, [&] {
    files.reserve(serverPath, FileKind::Server);
    files.reserve(clientPath, FileKind::Client);
  });

  App app =
      weft::compile(openSource(flags.program), options, getTerminalObserver())
          .value();
  Activity activity(getTerminalObserver(), "Saving the app");
  withFolder(folder, [&] {
    files.write(serverPath, [&](const ByteSink &sink) { app.serialize(sink); });
    files.write(clientPath,
                [&](const ByteSink &sink) { app.program().serialize(sink); });
    files.commit();
  });
}

/// Refuses bad input files before any long work. Reading a long list twice
/// would cost as much as evaluating it, so after the first few files only the
/// kind is checked. Pipes are skipped, since they can be read only once.
static void checkInputs(ArrayRef<std::string> paths, const Program &program,
                        const KeyFile &keyFile) {
  constexpr size_t kCheckedInFull = 16;
  for (auto [index, path] : llvm::enumerate(paths))
    if (std::error_code ignored;
        !fs::is_other(path, ignored) &&
        (index < kCheckedInFull || rt::peekKind(path) != FileKind::Inputs))
      keyFile.loadInputs(program, path);
}

void eval(const EvalOptions &options) {
  if (options.inputs.size() != options.outputs.size())
    throw Error(
        "each --input is one evaluation, and needs its own -o, but got " +
        std::to_string(options.inputs.size()) + " --input and " +
        std::to_string(options.outputs.size()) + " -o");
  bool isTimed = !options.report.empty();
  if (options.repeat == 0 || (options.repeat > 1 && !isTimed))
    throw Error("--repeat must be at least 1, and needs --report");
  std::string partPath = rt::findPart(options.app, rt::kServerFileName);
  App app = App::load(partPath);
  Program program = app.program();
  CompileOptions::Target target =
      options.target ? parseCompileTarget(*options.target) : app.target();
  checkHasSteps(target);
  auto publics = readPublicInputs(program, options.publicInputs);

  SmallVector<std::string> read = {partPath, options.evaluationKeys};
  llvm::append_range(read, llvm::concat<const std::string>(
                               options.inputs, options.publicInputs));
  OutputFiles files(read);
  for (const std::string &path : options.outputs)
    files.reserve(path, FileKind::Results);
  if (isTimed)
    files.reserve(options.report);

  const Observer &observer = getTerminalObserver();
  reuseFreedMemory();
  std::optional<KeyFile> keyFile;
  auto getKeys = [&] {
    Activity activity(observer, "Checking the keys and inputs");
    EvaluationKeys keys =
        keyFile.emplace(options.evaluationKeys).evaluationKeys(program);
    checkInputs(options.inputs, program, *keyFile);
    return keys;
  };
  // The set that is timed runs alone, before the others.
  size_t first = isTimed;
  size_t sets = options.inputs.size() - first;
  Evaluator evaluator = app.makeEvaluator(
      getKeys, {.target = target, .streamedSets = sets > 1 ? sets : 0},
      observer);
  evaluator.setPublicInputs(publics);

  Activity activity(observer, "Evaluating");
  auto readSet = [&](size_t set) {
    return keyFile->loadInputs(program, options.inputs[set]);
  };
  auto writeSet = [&](size_t set, const std::vector<Ciphertext> &results) {
    files.write(options.outputs[set], [&](const ByteSink &sink) {
      serializeCiphertexts(results, sink);
    });
  };
  if (isTimed) {
    TimedEvaluation timed =
        timeEvaluation(app, target, evaluator, readSet(0), options.repeat);
    writeSet(0, timed.results);
    files.set(options.report,
              formatReport(timed.program, std::nullopt, timed.execution));
  }
  // A single evaluation does without a stream's buffers.
  if (sets == 1)
    writeSet(first, evaluator.evaluate(readSet(first)));
  else if (sets > 1)
    evaluator.evaluateStream(
        sets, [&](size_t set) { return readSet(first + set); },
        [&](size_t set, const std::vector<Ciphertext> &results) {
          writeSet(first + set, results);
        });
  files.commit();
}

} // namespace weft::steps
