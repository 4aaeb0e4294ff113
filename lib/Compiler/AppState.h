// What a `weft::App` holds.

#ifndef WEFT_LIB_COMPILER_APPSTATE_H
#define WEFT_LIB_COMPILER_APPSTATE_H

#include "AppSimulator.h"
#include "OneStepRun.h"
#include "StoredModule.h"
#include "weft/Analysis/LoweredProgram.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/Interpreter/Simulator.h"
#include "weft/Params/Target.h"
#include "weft/Pipelines/LayerReport.h"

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
  /// The simulator's IR must go before its context does.
  ~AppState() { simulator.reset(); }

  /// The program as planned kernels in the `rns` dialect. A stored app is
  /// parsed at the first call of either, which may throw `weft::Error`.
  ParsedModule &getModule();
  const rns::LoweredProgram &getLowered();

  /// Only an app that was loaded has one.
  std::optional<StoredModule> stored;
  Program program;
  /// As `--target` names it.
  std::string targetName;
  /// Only an app that this process compiled has these two. They refer to the
  /// context of `module`, and the report has no times yet.
  std::unique_ptr<AppSimulator> simulator;
  std::optional<LayerReport> layerReport;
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

/// Simulated results as decryption would round them. Throws if it would refuse
/// one as too small for its planned error.
Tensors roundResults(const rt::Signature &signature, Tensors results);

} // namespace weft

#endif // WEFT_LIB_COMPILER_APPSTATE_H
