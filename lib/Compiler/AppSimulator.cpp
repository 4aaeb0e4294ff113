#include "AppSimulator.h"

#include "Accuracy.h"
#include "AppState.h"
#include "Approximation/Fitting/Minimax.h"
#include "weft/Dialect/CKKS/IR/Maps.h"
#include "weft/Pipelines/SourceProgram.h"
#include "weft/Support/FormulaText.h"
#include "weft/Support/LayerName.h"
#include "llvm/ADT/MapVector.h"

#include <random>

namespace weft {

using packed::LayerInterpreter;

/// The worst error that the planner sees is about this many standard
/// deviations.
constexpr double kWorstDeviations = 4;

std::string nameLayer(Location location) {
  if (StringRef name = getLayerName(location); !name.empty())
    return name.str();
  auto line = location->findInstanceOf<FileLineColRange>();
  return line ? "line " + std::to_string(line.getStartLine()) : "other";
}

AppSimulator::AppSimulator(OwningOpRef<ModuleOp> managedModule,
                           OwningOpRef<func::FuncOp> packedFunction)
    : managed(std::move(managedModule)), layers(std::move(packedFunction)) {
  if (!layers)
    return;
  // Layers know neither how near a tie is too near, nor a polynomial of a fixed
  // degree.
  ckks::Ports ports = *ckks::Ports::get(getOnlyFunction(*managed));
  if (llvm::any_of(ports.guards,
                   [](const ckks::Guard &guard) {
                     return guard.kind == ckks::Guard::Kind::Tie;
                   }) ||
      llvm::any_of(ports.outputs, [](const ckks::Port &port) {
        return port.errors.fixedDegrees != 0;
      }))
    return;
  interpreter = *LayerInterpreter::create(*layers);
  bool hasSeries =
      llvm::any_of(layers->getOps<packed::MapOp>(), [](packed::MapOp map) {
        return map.getSeries().has_value();
      });
  // The grid is four times the worst noise.
  for (const ckks::Port &port : ports.outputs)
    deviations.push_back(
        (port.errors.grid / 4 + (hasSeries ? 0 : port.errors.polynomials / 4)) /
        kWorstDeviations);
}

/// Applies the series that an agreement has chosen, or else the map's formula.
static void applySeries(packed::MapOp map, MutableArrayRef<double> xs) {
  std::optional<ArrayRef<double>> numbers = map.getSeries();
  if (!numbers) {
    llvm::transform(
        xs, xs.begin(),
        ckks::RealFunction(llvm::cantFail(parseFormula(map.getFormula()))));
    return;
  }
  approx::ChebyshevSeries series{{(*numbers)[0], (*numbers)[1]},
                                 {numbers->begin() + 2, numbers->end()}};
  llvm::copy(series(xs), xs.begin());
}

void AppSimulator::checkPromises(
    AppState &state, const LayerInterpreter::Tensors &values) const {
  for (auto promise : layers.get().getOps<packed::PromiseOp>()) {
    std::optional<ArrayRef<double>> trusted = promise.getTrusted();
    Range range = trusted ? Range{trusted->front(), trusted->back()}
                          : *Range::fromAttr(promise.getRange());
    for (double x : values.at(promise))
      if (!(range.low <= x && x <= range.high)) {
        std::scoped_lock lock(state.mutex);
        emitError(promise.getLoc(), "on these inputs a value is ")
            << x << ", outside its " << (trusted ? "calibrated" : "promised")
            << " range [" << range.low << ", " << range.high << "]";
        state.getModule().require(failure());
      }
  }
}

Tensors AppSimulator::runLayers(AppState &state, ArrayRef<Slots> arguments,
                                uint64_t seed) const {
  LayerInterpreter::Tensors values = interpreter->run(arguments, applySeries);
  checkPromises(state, values);
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal;
  Tensors results;
  for (auto [result, deviation] : llvm::zip_equal(
           layers.get().front().getTerminator()->getOperands(), deviations)) {
    Slots &noisy = results.emplace_back();
    for (double x : values.at(result))
      noisy.emplace_back(x + deviation * normal(random));
  }
  return results;
}

Tensors AppSimulator::runSlots(AppState &state, ArrayRef<Slots> arguments,
                               uint64_t seed) const {
  std::scoped_lock lock(state.mutex);
  ckks::SimulationOptions model =
      ckks::modelPlan(ckks::PlanAttr::lookup(*managed));
  model.seed = seed;
  ckks::Simulation simulation = state.getModule().require(
      ckks::simulate(getOnlyFunction(*managed), arguments, model));
  if (simulation.metTie)
    throw Error("on these arguments a comparison is so near a tie that "
                "decryption would refuse the results");
  return simulation.getNoisy();
}

Tensors AppSimulator::run(AppState &state, ArrayRef<Slots> arguments,
                          uint64_t seed) const {
  return interpreter ? runLayers(state, arguments, seed)
                     : runSlots(state, arguments, seed);
}

/// The largest error, as a share of the largest exact element.
static double getRelativeError(ArrayRef<double> exact, ArrayRef<double> got) {
  double error = 0, magnitude = 0x1p-1000;
  for (auto [a, b] : llvm::zip_equal(exact, got)) {
    error = std::max(error, std::abs(a - b));
    magnitude = std::max(magnitude, std::abs(a));
  }
  return error / magnitude;
}

std::vector<LayerAccuracy>
AppSimulator::measureAccuracy(AppState &state,
                              ArrayRef<Slots> arguments) const {
  struct Errors {
    double noise = 0;
    double polynomials = 0;
  };
  // A layer's last value is its result.
  llvm::MapVector<std::string, Errors, llvm::StringMap<unsigned>> errors;
  if (interpreter) {
    LayerInterpreter::Tensors exact = interpreter->run(arguments);
    LayerInterpreter::Tensors got = interpreter->run(arguments, applySeries);
    for (Operation &op : layers.get().front().without_terminator())
      if (Value value = op.getResult(0); packed::isPacked(value))
        errors[nameLayer(op.getLoc())].polynomials =
            getRelativeError(exact.at(value), got.at(value));
  }
  std::scoped_lock lock(state.mutex);
  ckks::SimulationOptions model =
      ckks::modelPlan(ckks::PlanAttr::lookup(*managed));
  model.onBrokenPromise = ckks::OnBrokenPromise::Ignore;
  for (auto [location, noise] :
       followNoise(getOnlyFunction(*managed), arguments, model))
    errors[nameLayer(location)].noise = noise;

  std::vector<LayerAccuracy> accuracy;
  for (const auto &[name, error] : errors)
    accuracy.push_back(
        {name, -std::log2(std::max(error.noise + error.polynomials, 0x1p-53))});
  return accuracy;
}

} // namespace weft
