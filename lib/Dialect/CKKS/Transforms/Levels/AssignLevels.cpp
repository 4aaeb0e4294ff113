#include "AssignLevels.h"

#include "TraceRewriter.h"

namespace weft::ckks {

std::optional<unsigned> Assignment::findOverflow(const LevelChain &chain,
                                                 LevelBudget budget) const {
  size_t last = budget.levels ? budget.levels : chain.levels.size() - 1;
  for (auto [depth, bits] : llvm::enumerate(demand.capacityBits))
    if (depth > last ||
        bits >
            modulusBits(chain.ring.primes, chain.levels.rbegin()[depth]) + 1e-6)
      return depth;
  return std::nullopt;
}

FailureOr<LevelAssigner> LevelAssigner::create(func::FuncOp function) {
  FailureOr<Trace> trace = Trace::compute(function);
  if (failed(trace))
    return failure();
  for (const Trace::Step &step : trace->steps) {
    Operation *op = step.getOp();
    // Guards are written out here, and range analysis refuses a map.
    if (op && getScaleRule(op) == ScaleRule::Expanded &&
        !isa<GuardOp, MapOp>(op))
      return op->emitOpError("must be expanded by ")
             << (isa<ExpandOpInterface>(op) ? "--ckks-expand-ops"
                                            : "--ckks-bsgs")
             << " first";
    if (op && step.getType().getManaged() && step.operands.empty())
      return op->emitOpError(
          "has a level, but the function's arguments do not");
  }
  FailureOr<Ranges> ranges = Ranges::compute(function, *trace);
  if (failed(ranges))
    return failure();
  bool isWider = function
                     .walk([](PromiseOp op) {
                       return op.getTrusted() ? WalkResult::interrupt()
                                              : WalkResult::advance();
                     })
                     .wasInterrupted();
  FailureOr<Ranges> promised =
      isWider ? Ranges::computeAsPromised(function, *trace) : ranges;
  if (failed(promised))
    return failure();
  return LevelAssigner(function, std::move(*trace), *promised,
                       std::move(*ranges));
}

LevelAssigner::LevelAssigner(func::FuncOp function, Trace steps,
                             const Ranges &promised, Ranges trusted)
    : function(function), trace(std::move(steps)), ranges(std::move(trusted)),
      policy(trace, promised, ranges), products(trace) {}

Assignment LevelAssigner::tryPlacing(const LevelConsumption &consumption,
                                     Widths widths, const LevelChain *chain,
                                     LevelBudget budget,
                                     LevelConsumption::Counts &counts) const {
  Placement placement =
      placeBootstraps(trace, policy, consumption.getSteps(trace), budget);
  LevelBuilder builder(function->getLoc(), widths, chain,
                       chain ? budget.slots : 0);
  Assignment result =
      rewriteTrace(function, trace, policy, placement, builder, budget, counts);
  ranges.annotateResults(*result.function, trace.ports);
  return result;
}

const LevelAssigner::Trial &LevelAssigner::getTrial(Widths widths) const {
  auto [entry, isNew] =
      trials.try_emplace({widths.value, widths.plain}, Trial{products});
  size_t guards = trace.ports.guards.size();
  if (!isNew || (trace.loops.empty() && guards == 0))
    return entry->second;
  LevelConsumption::Counts counts;
  SmallVector<unsigned> depths =
      tryPlacing(products, widths, nullptr, {}, counts).resultDepths;
  if (trace.loops.empty())
    entry->second.rates.learn(counts, /*ranOutOfLevels=*/false);
  else
    entry->second.rates.learnRates(trace, counts);
  // A guard is summed no deeper than one level above the deepest result. The
  // modulus of that level already has most of the spare bits that a guard
  // needs.
  for (auto [index, depth] : llvm::enumerate(depths))
    entry->second.guardDepth =
        std::max(entry->second.guardDepth,
                 depth - (depth != 0 && index + guards < depths.size()));
  return entry->second;
}

Assignment LevelAssigner::assign(Widths widths, const LevelChain *chain,
                                 LevelBudget budget) const {
  if (budget.levels == 0 && !trace.ports.guards.empty())
    budget.guardDepth = getTrial(widths).guardDepth;
  for (LevelConsumption consumption = budget.levels ? getTrial(widths).rates
                                                    : products;
       ;) {
    LevelConsumption::Counts counts;
    Assignment result = tryPlacing(consumption, widths, chain, budget, counts);
    if (budget.levels == 0 ||
        !consumption.learn(counts,
                           result.demand.divisorBits.size() > budget.levels))
      return result;
  }
}

size_t LevelAssigner::countBootstraps(Widths widths, LevelBudget budget) const {
  return llvm::count_if(placeBootstraps(trace, policy,
                                        getTrial(widths).rates.getSteps(trace),
                                        budget)
                            .steps,
                        [](const Placement::PlacedStep &step) {
                          return step.kind != Placement::Kind::Original;
                        });
}

unsigned LevelAssigner::getDepth() const {
  std::vector<uint32_t> depths =
      findMultiplicativeDepths(trace, products.getSteps(trace));
  return depths.empty() ? 0 : *llvm::max_element(depths);
}

unsigned LevelAssigner::getLeastLevels() const {
  unsigned levels = 1;
  function->walk([&](GuardOp op) {
    levels = std::max(levels, op.getMultiplicativeDepth());
  });
  return levels;
}

std::optional<std::pair<Value, double>> LevelAssigner::findRunaway() const {
  double usual = 1;
  Trace::Id widest = 0;
  for (auto [id, step] : llvm::enumerate(trace.steps)) {
    if (!step.getOp())
      usual = std::max(usual, ranges.getMagnitude(id));
    if (ranges.getMagnitude(id) >= ranges.getMagnitude(widest))
      widest = id;
  }
  if (trace.steps.empty() || ranges.getMagnitude(widest) < 256 * usual)
    return std::nullopt;
  return std::pair(trace.steps[widest].value, ranges.getMagnitude(widest));
}

BootstrapOp LevelAssigner::findBootstrap() const {
  for (const Trace::Step &step : trace.steps)
    if (auto op = dyn_cast_if_present<BootstrapOp>(step.getOp()))
      return op;
  return {};
}

bool isManaged(func::FuncOp function) {
  return llvm::any_of(function.getArgumentTypes(), [](Type type) {
    auto ciphertext = dyn_cast<CiphertextType>(type);
    return ciphertext && ciphertext.getManaged();
  });
}

} // namespace weft::ckks
