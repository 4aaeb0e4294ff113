#include "AssignLevels.h"

#include "Dialect/CKKS/Transforms/BootstrapPlacement/Sites.h"
#include "TraceRewriter.h"

#include <cmath>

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

Assignment LevelAssigner::rewrite(Placement placement, Widths widths,
                                  const LevelChain *chain, LevelBudget budget,
                                  LevelConsumption::Counts &counts) const {
  LevelBuilder builder(function->getLoc(), widths, chain,
                       chain ? budget.slots : 0);
  Assignment result =
      rewriteTrace(function, trace, policy, placement, builder, budget, counts);
  ranges.annotateResults(*result.function, trace.ports);
  result.placement = std::move(placement);
  return result;
}

const LevelAssigner::Trial &LevelAssigner::getTrial(Widths widths) const {
  auto [entry, isNew] =
      trials.try_emplace({widths.value, widths.plain}, Trial{products});
  size_t guards = trace.ports.guards.size();
  if (!isNew || (trace.loops.empty() && guards == 0))
    return entry->second;
  LevelConsumption::Counts counts;
  SmallVector<unsigned> depths = rewrite(placeBootstraps(trace, policy, {}, {}),
                                         widths, nullptr, {}, counts)
                                     .resultDepths;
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
    Assignment result = rewrite(
        placeBootstraps(trace, policy, consumption.getSteps(trace), budget),
        widths, chain, budget, counts);
    if (budget.levels == 0 ||
        !consumption.learn(counts,
                           result.demand.divisorBits.size() > budget.levels))
      return result;
  }
}

FailureOr<Assignment> LevelAssigner::assign(PlanAttr plan) const {
  Location loc = function->getLoc();
  LevelChain chain = plan.getChain();
  LevelBudget budget = LevelBudget::of(plan);
  if (BootstrapOp op = findBootstrap(); op && budget.levels == 0)
    return op.emitOpError(
        "needs a plan with a bootstrap shape, and a level above its input's");
  if (budget.levels != 0 && budget.levels < getLeastLevels())
    return emitError(loc, "the plan has ")
           << budget.levels << " levels between bootstraps, and a guard needs "
           << getLeastLevels();

  Widths widths{plan.getValueBits(), plan.getPlainBits()};
  Assignment result;
  if (hasSites(function)) {
    FailureOr<Placement> placement = readSites(function, trace, budget.levels);
    if (failed(placement))
      return failure();
    LevelConsumption::Counts counts;
    result = rewrite(std::move(*placement), widths, &chain, budget, counts);
  } else {
    result = assign(widths, &chain, budget);
  }

  if (result.bootstrapSlots > budget.slots)
    return emitError(loc, "the program bootstraps ")
           << result.bootstrapSlots << " slots, and the plan's shape has "
           << budget.slots;
  std::optional<unsigned> depth = result.findOverflow(chain, budget);
  if (!depth)
    return result;
  InFlightDiagnostic error = emitError(result.reached[*depth]);
  if (hasSites(function) &&
      result.demand.capacityBits.size() > budget.levels + 1)
    return error << "the levels run out here; add a bootstrap site before "
                    "this, or let one leave more levels";
  if (size_t levels =
          plan.getBootstrap() ? budget.levels + 1 : chain.levels.size();
      *depth >= levels)
    return error << "the plan has " << levels
                 << " levels, and the program needs "
                 << result.demand.capacityBits.size();
  return error << "level " << chain.levels.size() - 1 - *depth
               << " of the plan could overflow: it needs "
               << int(std::ceil(result.demand.capacityBits[*depth])) << " bits";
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
