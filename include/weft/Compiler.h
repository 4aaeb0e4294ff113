// The compiler as a library: a source and options go in, and an app comes out.
//
//   weft::App app = weft::compile(weft::Source::fromFile("f.mlir")).value();
//   weft::SecretKey secret = weft::SecretKey::generate(app.program());
//   weft::Evaluator evaluator = app.makeEvaluator(secret.makeEvaluationKeys());
//
// From there on, weft/Runtime.h encrypts, evaluates and decrypts. The library
// prints nothing, installs no handlers and never exits. Several threads may
// compile at once. `compile` returns its errors, and all other functions throw
// `weft::Error`. Any long call may throw `weft::Interrupted`.

#ifndef WEFT_COMPILER_H
#define WEFT_COMPILER_H

#include "weft/Compiler/Diagnostics.h"
#include "weft/Compiler/Options.h"
#include "weft/Compiler/Report.h"
#include "weft/Interrupt.h"
#include "weft/Runtime.h"

#include <map>

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace weft {

class ParsedModule;
struct AppState;

/// The MLIR of a program to compile.
class Source {
public:
  /// `name` is the file name that diagnostics give.
  static Source fromText(std::string text, std::string name = "<source>");
  /// The file is read when it is compiled.
  static Source fromFile(const std::filesystem::path &path);
  /// Copies the module with its locations. The module and its context stay as
  /// they are, and need not outlive the result.
  static Source fromModule(mlir::ModuleOp module);

  /// Gives the raw elements of a `dense_resource<blobName>` that the MLIR has
  /// no data for, so that weights need never be text.
  void addBlob(std::string blobName, std::string bytes);

private:
  friend class ParsedModule;
  Source(std::string name, std::optional<std::string> text)
      : name(std::move(name)), text(std::move(text)) {}

  std::string name;
  /// Empty if `name` is a file to read.
  std::optional<std::string> text;
  std::map<std::string, std::shared_ptr<const std::string>> blobs;
};

/// How `App::makeEvaluator` loads an app.
struct EvaluatorOptions {
  /// Where the program runs. By default, the app's own target.
  std::optional<CompileOptions::Target> target{};
  /// The most sets that one `evaluateMany` or `evaluateStream` will get, or 0
  /// if neither is called. The check of memory counts their buffers.
  std::uint64_t streamedSets = 0;
};

/// A compiled program with its code and weights: in memory, what the folder of
/// `he-run compile` holds. Like the classes of weft/Runtime.h, it is a handle
/// that several threads may use.
class App {
public:
  /// Reads an app's folder, or the file `server.weft` in it.
  static App load(const std::filesystem::path &path);
  /// Writes `client.weft` and `server.weft`, and makes the folder if need be.
  void save(const std::filesystem::path &folder) const;
  /// As `load` and `save`, with the bytes of `server.weft`, which are the whole
  /// app. `program().serialize()` gives those of `client.weft`.
  static App deserialize(std::string_view bytes);
  std::string serialize() const;
  void serialize(const ByteSink &sink) const;

  /// The client's part, with which keys are made and ciphertexts are read.
  Program program() const;
  /// The target that the app was compiled to run on.
  CompileOptions::Target target() const;
  /// The positions of the public arguments among all of the source's.
  std::vector<unsigned> publicArguments() const;
  Report report() const;

  /// Computes in the clear what decryption would give, with the noise that
  /// `seed` draws. It takes all arguments, secret and public, in the order of
  /// the source. It refuses what encryption or decryption would, and throws a
  /// `SourceError` at the line of a broken promise. An app that was loaded
  /// cannot be simulated, since its files lack the `ckks` program. A network of
  /// layers runs as tensors, about as fast as in the clear.
  std::vector<std::vector<double>>
  simulate(const std::vector<std::vector<double>> &arguments,
           std::uint64_t seed = 0) const;
  /// As `simulate`, for arguments and results that are real or complex.
  std::vector<std::vector<std::complex<double>>> simulateComplex(
      const std::vector<std::vector<std::complex<double>>> &arguments,
      std::uint64_t seed = 0) const;
  /// Follows the error of a simulation from layer to layer. It counts noise,
  /// and the error of the polynomials that an agreement has chosen.
  std::vector<LayerAccuracy> measureAccuracy(
      const std::vector<std::vector<std::complex<double>>> &arguments) const;

  /// Loads the program, its weights and the keys on `target`, by default the
  /// app's own. It refuses a target that cannot run here, or whose memory is
  /// too small. On a GPU, NVRTC first builds the kernels that are not in the
  /// cache, which takes seconds.
  Evaluator makeEvaluator(const EvaluationKeys &keys,
                          std::optional<CompileOptions::Target> target = {},
                          const Observer &observer = {}) const;
  /// As the other `makeEvaluator`, for keys that are slow to read or to make.
  /// `getKeys` is called once: after the target and the memory are checked, and
  /// before kernels are built.
  Evaluator makeEvaluator(const std::function<EvaluationKeys()> &getKeys,
                          const EvaluatorOptions &options = {},
                          const Observer &observer = {}) const;

private:
  friend struct AppState;
  explicit App(std::shared_ptr<AppState> state) : state(std::move(state)) {}
  detail::Handle<AppState> state;
};

struct CompileResult {
  /// Returns the app, or throws a `SourceError` with the errors.
  App value() const;

  /// Empty if the program or the options were refused.
  std::optional<App> app;
  /// The warnings and remarks, and then the errors.
  std::vector<CompileDiagnostic> diagnostics;
};

CompileResult compile(const Source &source, const CompileOptions &options = {},
                      const Observer &observer = {});

} // namespace weft

#endif // WEFT_COMPILER_H
