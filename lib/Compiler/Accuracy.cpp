#include "Accuracy.h"

#include "weft/Pipelines/SourceProgram.h"

namespace weft {

LogicalResult Refiner::refine(func::FuncOp entry, ArrayRef<Slots> inputs,
                              PipelineOptions &pipeline) {
  OwningOpRef<ModuleOp> module =
      convertExactly(entry, pipeline.getConversionOptions());
  if (!module)
    return failure();
  unsigned planned = pipeline.precision + pipeline.extraBits;
  FailureOr<AttributedError> verdict = attributeApproximationError(
      getOnlyFunction(*module), inputs, pipeline.precision, planned);
  if (failed(verdict))
    return failure();
  // The verdict assumes slightly narrower ranges than a compilation has. So if
  // it finds nothing wrong, two more bits are tried, once.
  if (verdict->precision == planned && !std::exchange(hasGuessed, true))
    verdict->precision += 2;
  if (verdict->precision != planned) {
    culprit = verdict->culprit;
    pipeline.extraBits = verdict->precision - pipeline.precision;
    return success();
  }
  // The polynomials are not to blame, so the order of sums or an undefined
  // value is.
  return emitError(verdict->culprit,
                   "on these inputs the program is undefined, or so "
                   "ill-conditioned that doubles cannot give it ")
         << pipeline.precision.getValue() << " bits of precision";
}

void Refiner::explain(Diagnostic &diagnostic) const {
  if (culprit)
    diagnostic.attachNote(culprit) << "on these inputs precision is lost here, "
                                      "as near a tie or a pole, so "
                                      "they need more bits than were asked for";
}

/// The operations of the function's own block that only its guards depend on.
static DenseSet<Operation *> findGuardWork(func::FuncOp function) {
  Operation *terminator = function.front().getTerminator();
  DenseSet<Operation *> needed, others;
  for (Value result : terminator->getOperands().drop_back(
           ckks::Ports::get(function)->guards.size()))
    needed.insert(result.getDefiningOp());
  for (Operation &op : llvm::reverse(function.front().without_terminator()))
    if (needed.contains(&op))
      op.walk([&](Operation *inner) {
        for (Value operand : inner->getOperands())
          needed.insert(operand.getDefiningOp());
      });
    else
      others.insert(&op);
  return others;
}

SmallVector<std::pair<Location, double>>
followNoise(func::FuncOp function, ArrayRef<Slots> inputs,
            ckks::SimulationOptions options) {
  DenseSet<Operation *> guardWork = findGuardWork(function);
  // Only a line's last value counts, since errors within a line may cancel.
  SmallVector<std::pair<Location, double>> lines;
  auto observe = [&](Value value, ArrayRef<ckks::SimulatedSlot> slots) {
    if (guardWork.contains(value.getDefiningOp()))
      return;
    double error = 0;
    double magnitude = 0x1p-1000;
    for (const ckks::SimulatedSlot &slot : slots) {
      error = std::max(error, std::abs(slot.noise + slot.rounding));
      magnitude = std::max(magnitude, std::abs(slot.exact));
    }
    if (lines.empty() || lines.back().first != value.getLoc())
      lines.emplace_back(value.getLoc(), 0);
    lines.back().second = error / std::max(magnitude, error);
  };
  options.observe = observe;
  (void)ckks::simulate(function, inputs, options);
  return lines;
}

Location findNoisiest(func::FuncOp function, ArrayRef<Slots> inputs,
                      ckks::SimulationOptions options) {
  Location noisiest = function.getLoc();
  double worst = 0x1p-53;
  double largestGrowth = 0;
  for (auto [loc, error] : followNoise(function, inputs, std::move(options))) {
    if (error / worst > largestGrowth) {
      largestGrowth = error / worst;
      noisiest = loc;
    }
    worst = std::max(worst, error);
  }
  return noisiest;
}

} // namespace weft
