// `weft::compile`, and the sources that it takes.

#include "weft/Compiler.h"

#include "Compilation.h"

namespace weft {

using Severity = CompileDiagnostic::Severity;

Source Source::fromText(std::string text, std::string name) {
  return {std::move(name), std::move(text)};
}

Source Source::fromFile(const std::filesystem::path &path) {
  return {path.string(), std::nullopt};
}

Source Source::fromModule(ModuleOp module) {
  if (!module)
    throw Error("the module is null");
  // Text carries the module into another context. The generic form can be
  // printed even if the module is invalid, which parsing then reports.
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(os, OpPrintingFlags().printGenericOpForm().enableDebugInfo());
  return fromText(std::move(text), "<module>");
}

void Source::addBlob(std::string blobName, std::string bytes) {
  blobs[std::move(blobName)] =
      std::make_shared<const std::string>(std::move(bytes));
}

App CompileResult::value() const {
  if (app)
    return *app;
  std::vector<CompileDiagnostic> errors;
  llvm::copy_if(diagnostics, std::back_inserter(errors),
                [](const CompileDiagnostic &diagnostic) {
                  return diagnostic.severity == Severity::Error;
                });
  throw SourceError(std::move(errors));
}

CompileResult compile(const Source &source, const CompileOptions &options,
                      const Observer &observer) {
  CompileResult result;
  // The first exception from a callback. It is kept for two reasons: MLIR,
  // which reports the warnings and passes, cannot pass an exception on, and a
  // callback's `weft::Error` must not become a diagnostic.
  std::exception_ptr escaping;
  auto call = [&](const auto &callback, const auto &...arguments) {
    try {
      if (callback && !escaping)
        callback(arguments...);
    } catch (...) {
      escaping = std::current_exception();
    }
  };
  Observer collecting{
      [&](std::string_view activity, bool hasEnded) {
        call(observer.onProgress, activity, hasEnded);
        if (escaping)
          std::rethrow_exception(escaping);
      },
      [&](const CompileDiagnostic &warning) {
        result.diagnostics.push_back(warning);
        call(observer.onWarning, warning);
      },
      [&](std::string_view pass) { call(observer.onPass, pass); }};
  try {
    Compilation compilation(source, options, collecting);
    result.app = compilation.run();
  } catch (const SourceError &error) {
    llvm::append_range(result.diagnostics, error.diagnostics);
  } catch (const Error &error) {
    result.diagnostics.push_back(
        CompileDiagnostic::withoutLocation(Severity::Error, error.what()));
  }
  if (escaping)
    std::rethrow_exception(escaping);
  InterruptScope::check();
  return result;
}

} // namespace weft
