// Gives each activation of a classifier the cheapest polynomial with which the
// classifier reaches its agreement.
//
// One backward pass for each sample shows how every candidate of every map
// would move that sample's margin. Degrees rise where they gain the most for
// their cost. The choice is then checked on samples that were held back.

#include "Margins.h"
#include "SeriesCandidates.h"
#include "mlir/IR/Remarks.h"
#include "weft/Approximation/Layers.h"
#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Interpreter/LayerInterpreter.h"

#include <numeric>

namespace weft {

using namespace approx;
using packed::LayerInterpreter;

namespace {

/// The most samples that degrees are chosen on, and that are held back.
constexpr size_t kChoosingSamples = 128;
constexpr size_t kHeldBackSamples = 256;
/// The bound on a result's error, over the largest that held-back samples show.
constexpr double kErrorReserve = 2;
/// Fewer bits would leave the planner's first estimates of widths too narrow.
constexpr int kLeastPrecision = 4;

using Elements = LayerInterpreter::Elements;

class SeriesChooser {
public:
  SeriesChooser(func::FuncOp function, const LayerInterpreter &interpreter,
                std::vector<SeriesCandidates> maps, size_t classes)
      : function(function), interpreter(interpreter),
        results(function.front().getTerminator()->getOperands()),
        maps(std::move(maps)), choices(this->maps.size()), classes(classes) {
    size_t count = interpreter.getSamples().size();
    choosing = std::min((count + 1) / 2, kChoosingSamples);
    samples.resize(std::min(count, choosing + kHeldBackSamples));
  }

  LogicalResult run(double agreement) {
    if (samples.size() == choosing)
      return emitError(function.getLoc(),
                       "--agreement needs more than one sample");
    interpreter.forEachRun(samples.size(),
                           [&](size_t index) { runExactly(index); });
    std::vector<double> margins;
    for (const Sample &sample : samples)
      for (Decision decision : sample.decisions)
        margins.push_back(decision.getMargin(sample.results.front()));
    FailureOr<MarginModel> model =
        MarginModel::fit(function.getLoc(), std::move(margins));
    if (failed(model))
      return failure();

    double allowed = kMissesOfPolynomials * (1 - agreement);
    for (double aim = allowed;;) {
      double predicted = model->getMisses(predictErrors());
      if (predicted <= aim) {
        Validation validation = validate(*model);
        if (validation.misses <= allowed) {
          record(agreement, *model, validation);
          return success();
        }
        // Aim lower by as much as the prediction was off, and a little more.
        aim = predicted * std::max(0.95 * allowed / validation.misses, 0.25);
      }
      if (!raiseBestDegree())
        return success();
    }
  }

private:
  struct Sample {
    SmallVector<Elements> results;
    std::vector<Decision> decisions;
    /// For a sample that degrees are chosen on: for each map and each of its
    /// candidates, the error that it causes in the margin of one row.
    std::vector<Points> marginErrors;
  };

  struct Validation {
    double misses = 0;
    /// For each result, its largest error.
    SmallVector<double> errors;
  };

  void runExactly(size_t index) {
    LayerInterpreter::Tensors values =
        interpreter.run(interpreter.getSamples()[index]);
    Sample &sample = samples[index];
    for (Value result : results)
      sample.results.push_back(values.at(result));
    sample.decisions = Decision::ofRows(sample.results.front(), classes);
    if (index >= choosing)
      return;

    Decision decision = sample.decisions[index % sample.decisions.size()];
    Elements seed(sample.results.front().size());
    if (decision.best != Decision::kZero)
      seed[decision.best] = 1;
    if (decision.second != Decision::kZero)
      seed[decision.second] = -1;
    LayerInterpreter::Tensors gradients =
        interpreter.getGradients(values, results.front(), std::move(seed));
    for (SeriesCandidates &map : maps)
      sample.marginErrors.push_back(
          map.weighErrors(values.at(map.op.getInput()), gradients[map.op]));
  }

  ArrayRef<Sample> getChoosingSamples() const {
    return ArrayRef(samples).take_front(choosing);
  }

  /// The errors in the samples' margins with the present choices, to first
  /// order.
  Points predictErrors() const {
    Points errors;
    for (const Sample &sample : getChoosingSamples()) {
      double &sum = errors.emplace_back();
      for (auto [own, choice] : llvm::zip_equal(sample.marginErrors, choices))
        sum += own[choice];
    }
    return errors;
  }

  /// Moves one map to a costlier candidate: the one that takes the most squared
  /// error away for what it adds to the cost. Returns whether there was any.
  bool raiseBestDegree() {
    std::optional<std::pair<size_t, size_t>> best;
    double bestGain = 0;
    for (auto [index, map, choice] : llvm::enumerate(maps, choices)) {
      Points squares(map.all.size());
      for (const Sample &sample : getChoosingSamples())
        for (auto [sum, error] :
             llvm::zip_equal(squares, sample.marginErrors[index]))
          sum += error * error;
      for (size_t next = choice + 1; next < map.all.size(); ++next)
        if (double gain = (squares[choice] - squares[next]) /
                          (map.all[next].cost - map.all[choice].cost);
            gain > bestGain) {
          bestGain = gain;
          best = {index, next};
        }
    }
    if (best)
      choices[best->first] = best->second;
    return best.has_value();
  }

  /// The results of a sample with the chosen series. None if a guard would
  /// refuse it.
  std::optional<SmallVector<Elements>> runWithSeries(size_t index) const {
    bool isRefused = false;
    auto applySeries = [&](packed::MapOp op, MutableArrayRef<double> xs) {
      size_t position =
          std::ranges::find(maps, op, &SeriesCandidates::op) - maps.begin();
      const auto &candidate = maps[position].all[choices[position]];
      isRefused |= !llvm::all_of(
          xs, [&](double x) { return candidate.trusted.contains(x); });
      llvm::copy(candidate.series(xs), xs.begin());
    };
    LayerInterpreter::Tensors values =
        interpreter.run(interpreter.getSamples()[index], applySeries);
    if (isRefused)
      return std::nullopt;
    return llvm::map_to_vector(results,
                               [&](Value result) { return values.at(result); });
  }

  /// Runs the chosen series on the samples that were held back.
  Validation validate(const MarginModel &model) const {
    ArrayRef<Sample> heldBack = ArrayRef(samples).drop_front(choosing);
    std::vector<std::optional<SmallVector<Elements>>> runs(heldBack.size());
    interpreter.forEachRun(runs.size(), [&](size_t index) {
      runs[index] = runWithSeries(choosing + index);
    });

    Validation validation{0, SmallVector<double>(results.size())};
    Points marginErrors;
    double changed = 0;
    for (auto [sample, run] : llvm::zip_equal(heldBack, runs)) {
      if (!run) {
        marginErrors.insert(marginErrors.end(), sample.decisions.size(), NAN);
        continue;
      }
      for (auto [worst, exact, got] :
           llvm::zip_equal(validation.errors, sample.results, *run))
        for (auto [a, b] : llvm::zip_equal(exact, got))
          worst = std::max(worst, std::abs(a - b));
      for (auto [before, after] : llvm::zip_equal(
               sample.decisions, Decision::ofRows(run->front(), classes))) {
        marginErrors.push_back(before.getMargin(run->front()) -
                               before.getMargin(sample.results.front()));
        changed += before.best != after.best;
      }
    }
    // The count overrules the model if it is higher by more than chance.
    validation.misses =
        std::max(model.getMisses(marginErrors),
                 (changed - 2 * std::sqrt(changed)) / marginErrors.size());
    return validation;
  }

  void record(double target, const MarginModel &model,
              const Validation &validation) {
    for (auto [map, choice] : llvm::zip_equal(maps, choices))
      map.apply(map.all[choice]);
    double others = (kMissesOfRefusals + kMissesOfNoise) * (1 - target);
    ckks::Agreement agreement{target, 1 - validation.misses - others};
    for (double error : validation.errors)
      agreement.errors.push_back(kErrorReserve * error);

    // Decryption rounds to a grid of 4 to 8 times the noise, which moves a
    // margin by a third of the grid on average. The planner keeps noise three
    // bits below the precision.
    double noise = model.getError(kMissesOfNoise * (1 - target)) / 2;
    agreement.precision = std::clamp<double>(
        std::ceil(-std::log2(noise)) - 3, kLeastPrecision, ckks::kMaxPrecision);
    agreement.unit =
        std::exp2(std::round(std::log2(noise)) + agreement.precision + 3);
    agreement.store(function);
  }

  func::FuncOp function;
  const LayerInterpreter &interpreter;
  SmallVector<Value> results;
  std::vector<SeriesCandidates> maps;
  /// For each map, the position of its present candidate.
  std::vector<size_t> choices;
  size_t classes;
  /// The first `choosing` samples choose the degrees. The rest are held back.
  std::vector<Sample> samples;
  size_t choosing;
};

} // namespace

LogicalResult checkAgreement(func::FuncOp function, double agreement) {
  if (!(0 < agreement && agreement < 1))
    return emitError(UnknownLoc::get(function.getContext()),
                     "the agreement must be above 0 and below 1, such as 0.99");
  if (!function->hasAttr(ckks::Samples::kAttrName))
    return emitError(function.getLoc(),
                     "--agreement needs samples; give them with --calibrate");
  return success();
}

LogicalResult approximateLayers(func::FuncOp function, double agreement) {
  FailureOr<LayerInterpreter> interpreter = LayerInterpreter::create(function);
  if (failed(interpreter) || failed(checkAgreement(function, agreement)))
    return failure();
  ValueRange results = function.front().getTerminator()->getOperands();
  FailureOr<size_t> classes = countClasses(
      function, results.empty() ? ArrayRef<int64_t>()
                                : packed::getTensorType(results[0]).getShape());
  if (failed(classes))
    return failure();

  std::vector<SeriesCandidates> maps;
  for (packed::MapOp op : function.getOps<packed::MapOp>()) {
    std::optional<SeriesCandidates> candidates = SeriesCandidates::find(op);
    if (!candidates)
      return success();
    maps.push_back(std::move(*candidates));
  }
  return SeriesChooser(function, *interpreter, std::move(maps), *classes)
      .run(agreement);
}

} // namespace weft
