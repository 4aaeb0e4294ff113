// What a `weft::App` holds.

#ifndef WEFT_LIB_COMPILER_APPSTATE_H
#define WEFT_LIB_COMPILER_APPSTATE_H

#include "OneStepRun.h"
#include "StoredModule.h"
#include "weft/Analysis/LoweredProgram.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/Interpreter/Simulator.h"
#include "weft/Params/Target.h"

#include <mutex>

namespace weft {

struct AppState {
  static App wrap(std::shared_ptr<AppState> state) {
    return App(std::move(state));
  }
  static AppState &of(const App &app) { return *app.state; }

  AppState(std::unique_ptr<ParsedModule> module, rns::LoweredProgram lowered,
           rt::Signature signature, std::string targetName);
  explicit AppState(const rt::StoredFile &file);
  /// `managed` must go before its context does.
  ~AppState() { managed = nullptr; }

  /// The program as planned kernels in the `rns` dialect. A stored app is
  /// parsed at the first call of either, which may throw `weft::Error`.
  ParsedModule &getModule();
  const rns::LoweredProgram &getLowered();

  /// Only an app that was loaded has one.
  std::optional<StoredModule> stored;
  Program program;
  /// As `--target` names it.
  std::string targetName;
  /// The `ckks` program with levels, in the context of `module`. Only an app
  /// that this process compiled has one.
  OwningOpRef<ModuleOp> managed;
  /// Held while the IR is in use, since its context is not thread-safe.
  std::mutex mutex;

private:
  std::mutex parsing;
  std::unique_ptr<ParsedModule> module;
  rns::LoweredProgram lowered;
};

/// Throws if the target is `simulate`, which has no keys or ciphertexts.
void checkEncrypts(Target target);

std::vector<std::vector<double>> getRealParts(ArrayRef<Slots> tensors);

/// A simulation's results as decryption would round them. Throws if it would
/// refuse one as too small for its planned error.
Tensors roundResults(const rt::Signature &signature,
                     const ckks::Simulation &simulation);

} // namespace weft

#endif // WEFT_LIB_COMPILER_APPSTATE_H
