#include "weft/Driver/Opt.h"

#include "Compiler/CheckNesting.h"
#include "Driver/Common/Progress.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "weft/Driver/OutputFiles.h"
#include "weft/Driver/Tool.h"
#include "weft/Error.h"
#include "weft/Import/ForeignDialects.h"
#include "weft/Pipelines/PassLocation.h"
#include "weft/Pipelines/PassWatcher.h"
#include "weft/Pipelines/Pipeline.h"
#include "weft/Support/FilesRead.h"
#include "weft/Support/Statistic.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

namespace weft {

/// Refuses the custom syntax of a dialect that Weft does not read. This parses
/// the source a first time, since `MlirOptMain` lets no handler reword the
/// parser's errors. Any other error is left for it to find.
static LogicalResult checkSyntax(llvm::MemoryBufferRef source,
                                 const DialectRegistry &registry) {
  llvm::SourceMgr files;
  files.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source), SMLoc());
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  SourceMgrDiagnosticHandler printer(files, &context);
  bool isForeign = false;
  ScopedDiagnosticHandler filter(&context, [&](Diagnostic &diagnostic) {
    if (!explainForeignSyntax(diagnostic))
      return success();
    isForeign = true;
    return failure();
  });
  Block block;
  (void)parseSourceFile(files, &block,
                        ParserConfig(&context, /*verifyAfterParse=*/false));
  return failure(isForeign);
}

/// Runs `MlirOptMain` from one file to another. Unlike MLIR's own, it refuses
/// text that nests too deeply, and replaces the output only on success.
static LogicalResult runOnFile(const std::string &input,
                               const std::string &output,
                               DialectRegistry &registry,
                               const MlirOptMainConfig &config) {
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> source = openInputFile(input, &problem);
  if (!source)
    throw Error(problem);
  checkNesting(*source);
  // Parts of a file fail one by one, and IRDL defines further dialects.
  if (config.inputSplitMarker().empty() && config.getIrdlFile().empty() &&
      !config.shouldVerifyDiagnostics() &&
      failed(checkSyntax(*source, registry)))
    return failure();
  OutputFiles{input}.reserve(output);
  // With --split-input-file, the parts that succeed are printed all the same.
  if (output == "-")
    return MlirOptMain(llvm::outs(), std::move(source), registry, config);

  std::string text;
  llvm::raw_string_ostream os(text);
  if (failed(MlirOptMain(os, std::move(source), registry, config)))
    return failure();
  OutputFiles files(getFilesRead());
  files.reserve(output);
  files.set(output, std::move(text));
  files.commit();
  return success();
}

int runOptTool(int argc, char **argv, StringRef overview,
               const DialectRegistry &dialects) {
  DialectRegistry registry;
  dialects.appendTo(registry);
  registerDialects(registry);
  trackFunctionOfPasses(registry);
  registerPasses();
  registerCanonicalizerPass();
  registerCSEPass();
  auto [input, output] =
      registerAndParseCLIOptions(argc, argv, overview, registry);
  auto &options = llvm::cl::getRegisteredOptions();
  bool wantsStatistics =
      options.lookup("mlir-pass-statistics")->getNumOccurrences() != 0;
  // Foreign attributes are ignored, whatever their dialect.
  if (llvm::cl::Option *allow = options.lookup("allow-unregistered-dialect");
      allow->getNumOccurrences() == 0)
    allow->addOccurrence(0, allow->ArgStr, "true");

  auto config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));

  config.setPassPipelineSetupFn([plain = config](PassManager &passes) {
    watchPasses(passes, getTerminalObserver().onPass);
    return plain.setupPassPipeline(passes);
  });
  llvm::InitLLVM init(argc, argv);
  int status =
      runAndReport([&] { return runOnFile(input, output, registry, config); });
  if (wantsStatistics)
    Statistic::printAll(llvm::errs());
  return status;
}

} // namespace weft
