// Turns an agreement into a precision, for a classifier that is not made of
// layers, or whose functions need more than one polynomial each.

#include "Margins.h"
#include "weft/Approximation/Layers.h"
#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/Dialect/CKKS/IR/Samples.h"
#include "weft/Interpreter/Simulator.h"
#include "weft/contract/Security.h"

namespace weft {

using namespace approx;
using namespace ckks;

/// More samples than this would tell little more about the margins.
constexpr size_t kMostSamples = 128;

LogicalResult choosePrecision(func::FuncOp function, double agreement) {
  FailureOr<Ports> ports = Ports::get(function);
  if (failed(ports))
    return failure();
  FailureOr<size_t> classes =
      countClasses(function, ports->outputs.empty()
                                 ? ArrayRef<int64_t>()
                                 : ArrayRef(ports->outputs.front().shape));
  if (failed(classes))
    return failure();

  Samples samples = Samples::load(function, ports->inputs);
  size_t count = std::min(samples.size(), kMostSamples);
  std::vector<double> margins;
  // A result's precision is relative to its largest element, or to 1.
  double unit = 1;
  bool isFinished = ports->outputs.front().getSpec().finish != rt::Finish::None;
  for (size_t i = 0; i < count; ++i) {
    FailureOr<Simulation> run = simulate(
        function, samples[i * samples.size() / count], {rt::kMaxLogN, {}});
    if (failed(run))
      return failure();
    std::vector<double> scores;
    for (const SimulatedSlot &slot : run->outputs.front()) {
      scores.push_back(slot.exact.real());
      if (!isFinished)
        unit = std::max(unit, std::abs(scores.back()));
    }
    for (Decision decision : Decision::ofRows(scores, *classes))
      margins.push_back(decision.getMargin(scores));
  }
  FailureOr<MarginModel> model =
      MarginModel::fit(function.getLoc(), std::move(margins));
  if (failed(model))
    return failure();

  // The precision bounds the error of each score. The mean error of a margin,
  // which is a difference of two, is below that bound.
  double error = model->getError((1 - kMissesOfRefusals) * (1 - agreement));
  double bits = std::max(std::ceil(std::log2(unit / error)), 1.0);
  if (bits > kMaxPrecision)
    return emitError(function.getLoc(), "an agreement of ")
           << agreement << " is out of reach: the samples' best classes are so "
           << "close that it would take " << int(bits) << " bits of precision";
  Agreement{agreement, agreement, unsigned(bits)}.store(function);
  return success();
}

} // namespace weft
