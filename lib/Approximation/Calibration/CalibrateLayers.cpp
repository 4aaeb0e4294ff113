// Calibration of layers: promises the ranges that tensors reach on the samples.

#include "Approximation/Agreement/Margins.h"
#include "Observed.h"
#include "weft/Approximation/Layers.h"
#include "weft/Interpreter/LayerInterpreter.h"
#include "weft/Support/FormulaText.h"
#include "llvm/ADT/MapVector.h"

namespace weft {

using namespace approx;

/// With an agreement, the least margin at each end, in widths of the range.
constexpr double kLeastMargin = 0.05;
/// A guard may trip two thirds of the way through a margin.
constexpr double kMarginForGuard = 1.5;

/// Whether the range of this operand matters. A map's sets the degree of its
/// polynomial, and a factor's or a result's sets a scale.
static bool isWatched(OpOperand &use) {
  return isa<packed::MapOp>(use.getOwner()) ||
         (isa<packed::MulOp, func::ReturnOp>(use.getOwner()) &&
          use.get().getDefiningOp());
}

static Value promise(OpBuilder &builder, Location loc, Value x, Interval seen,
                     Interval trusted) {
  auto op = packed::PromiseOp::create(
      builder, loc, x.getType(), x, Range{seen.low, seen.high}.toAttr(builder));
  op.setTrusted(ArrayRef<double>{trusted.low, trusted.high});
  return op;
}

/// Promises the range of `value` to each watched use of it.
static void promiseRange(Value value, Interval seen, Interval margins) {
  OpBuilder builder(value.getContext());
  Value shared;
  for (OpOperand *use : llvm::to_vector(llvm::make_pointer_range(
           llvm::make_filter_range(value.getUses(), isWatched)))) {
    if (auto map = dyn_cast<packed::MapOp>(use->getOwner())) {
      builder.setInsertionPoint(map);
      use->set(promise(
          builder, map.getLoc(), value, seen,
          padOperand(llvm::cantFail(parseFormula(map.getFormula())), seen,
                     margins, /*isArgument=*/isa<BlockArgument>(value))));
      continue;
    }
    builder.setInsertionPointAfterValue(value);
    if (!shared)
      shared = promise(builder, value.getLoc(), value, seen, seen + margins);
    use->set(shared);
  }
}

LogicalResult calibrateLayers(func::FuncOp function, double agreement) {
  FailureOr<packed::LayerInterpreter> interpreter =
      packed::LayerInterpreter::create(function);
  if (failed(interpreter))
    return failure();
  const ckks::Samples &samples = interpreter->getSamples();
  if (samples.size() == 0)
    return success();

  llvm::MapVector<Value, ObservedRange> watched;
  for (Operation &op : function.front())
    for (OpOperand &use : op.getOpOperands())
      if (isWatched(use))
        watched.try_emplace(use.get(), samples.size());
  interpreter->forEachRun(samples.size(), [&](size_t sample) {
    packed::LayerInterpreter::Tensors values =
        interpreter->run(samples[sample]);
    for (auto &[value, observed] : watched)
      observed.add(sample, values.at(value));
  });

  // With an agreement, both ends of all ranges share the refusals that it
  // allows.
  size_t repeats = countRepeatsOfRows(function, samples);
  double odds =
      2 * watched.size() * repeats / (kMissesOfRefusals * (1 - agreement));
  SmallVector<size_t> outliers, smallest;
  for (auto &[value, observed] : watched) {
    if (std::optional<size_t> outlier = observed.findOutlier())
      outliers.push_back(*outlier);
    if (llvm::any_of(value.getUsers(), llvm::IsaPred<func::ReturnOp>))
      smallest.push_back(observed.findSmallest());
    Interval margins =
        isa<BlockArgument>(value)
            ? observed.getMargins(kArgumentMargin, repeats)
        : agreement == 0
            ? observed.getMargins(kHiddenMargin, repeats)
            : observed.getMarginsForOdds(kLeastMargin, odds) * kMarginForGuard;
    if (margins.width() != 0)
      promiseRange(value, observed.getRange(), margins);
  }
  samples.select(orderSamples(outliers, smallest, samples.size()))
      .store(function);
  return success();
}

} // namespace weft
