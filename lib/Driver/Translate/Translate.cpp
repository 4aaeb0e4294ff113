#include "weft/Driver/Translate.h"

#include "Compiler/StoredModule.h"
#include "Driver/Common/OpenSource.h"
#include "weft/Driver/OutputFiles.h"
#include "weft/Driver/Tool.h"
#include "weft/Target/Emit.h"
#include "weft/detail/store/Store.h"
#include "llvm/Support/WithColor.h"

#include <filesystem>

namespace weft {

/// `input` holds MLIR text, or is an app's folder or the server's part of it.
static std::unique_ptr<ParsedModule> parseCompiled(const std::string &input) {
  std::filesystem::path part = rt::findPart(input, rt::kServerFileName);
  if (part == input && part.extension() != ".weft" && !rt::peekKind(part))
    return std::make_unique<ParsedModule>(openSource(input), printDiagnostic);
  return StoredModule(rt::StoredFile(part)).parse();
}

void translate(const std::string &input, const std::string &output,
               Target target) {
  std::unique_ptr<ParsedModule> module = parseCompiled(input);
  std::filesystem::path path = output;
  bool isFile = !OutputFiles::isWrittenInPlace(output);
  EmittedProgram program = module->require(
      emitProgram(module->get(), target, isFile ? path.stem().string() : ""));

  OutputFiles files({rt::findPart(input, rt::kServerFileName)});
  files.reserve(output);
  files.set(output, std::move(program.source));
  if (isFile) {
    constexpr auto derived = rt::NewFile::Mode::Derived;
    files.reserve(path.replace_extension(".h"), std::nullopt, derived);
    files.set(path, std::move(program.header));
    files.reserve(path.replace_extension(".weights"), rt::FileKind::Weights,
                  derived);
    files.write(path, [&](const rt::ByteSink &sink) {
      rt::saveWeights(sink, program.signature, program.weights);
    });
  } else if (!program.weights.empty()) {
    llvm::WithColor::warning()
        << "the weights were not written; name a file with -o\n";
  }
  files.commit();
}

} // namespace weft
