// Simulates a compiled program for its user: on layers if it can, and otherwise
// on slots, which takes some tens of times as long.

#ifndef WEFT_LIB_COMPILER_APPSIMULATOR_H
#define WEFT_LIB_COMPILER_APPSIMULATOR_H

#include "OneStepRun.h"
#include "weft/Interpreter/LayerInterpreter.h"

namespace weft {

/// Several threads may share one. Each function takes the app's `state`, for
/// its lock and its diagnostics, and throws `weft::Error`.
class AppSimulator {
public:
  /// `managed` is the `ckks` program with levels. `layers` is the same in the
  /// packed dialect, or null.
  AppSimulator(OwningOpRef<ModuleOp> managed, OwningOpRef<func::FuncOp> layers);

  /// The results with their errors, before decryption rounds them.
  Tensors run(AppState &state, ArrayRef<Slots> arguments, uint64_t seed) const;
  std::vector<LayerAccuracy> measureAccuracy(AppState &state,
                                             ArrayRef<Slots> arguments) const;

private:
  Tensors runSlots(AppState &state, ArrayRef<Slots> arguments,
                   uint64_t seed) const;
  Tensors runLayers(AppState &state, ArrayRef<Slots> arguments,
                    uint64_t seed) const;
  /// Throws at the first layer whose values the guard would refuse.
  void checkPromises(AppState &state,
                     const packed::LayerInterpreter::Tensors &values) const;

  OwningOpRef<ModuleOp> managed;
  OwningOpRef<func::FuncOp> layers;
  /// Empty if the program must be simulated on slots.
  std::optional<packed::LayerInterpreter> interpreter;
  /// With an interpreter: for each result, the standard deviation of the errors
  /// that it does not compute.
  SmallVector<double> deviations;
};

/// The name of a location's layer in a `Report`.
std::string nameLayer(Location location);

} // namespace weft

#endif // WEFT_LIB_COMPILER_APPSIMULATOR_H
