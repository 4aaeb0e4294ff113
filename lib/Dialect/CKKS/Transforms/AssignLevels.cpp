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
    if (isa_and_present<LinearTransformOp, PolynomialOp, SumOp>(op))
      return op->emitOpError("must be expanded by --ckks-bsgs first");
    if (op && step.getType().getManaged() && step.operands.empty())
      return op->emitOpError(
          "has a level, but the function's arguments do not");
  }
  FailureOr<Ranges> ranges = Ranges::compute(function, *trace);
  if (failed(ranges))
    return failure();
  return LevelAssigner(function, std::move(*trace), std::move(*ranges));
}

LevelAssigner::LevelAssigner(func::FuncOp function, Trace steps,
                             Ranges analysis)
    : function(function), trace(std::move(steps)), ranges(std::move(analysis)),
      policy(trace, ranges) {
  function.walk([&](Operation *op) {
    if (isa<MulOp, MulPlainOp>(op) && !getFoldableFactor(op))
      products.insert(op);
  });
}

Assignment LevelAssigner::assign(Widths widths, const LevelChain *chain,
                                 LevelBudget budget) const {
  // Sums use a level only where their scales differ, which depends on where the
  // bootstraps are. So they are placed again if one was not foreseen.
  for (Deepening deepening = products;;) {
    Placement placement = placeBootstraps(trace, policy, deepening, budget);
    size_t foreseen = deepening.size();
    LevelBuilder builder(function->getLoc(), widths, chain);
    Assignment result = rewriteTrace(function, trace, policy, placement,
                                     builder, budget, deepening);
    if (budget.levels == 0 || deepening.size() == foreseen) {
      annotateResults(*result.function, ranges);
      return result;
    }
  }
}

unsigned LevelAssigner::getDepth() const {
  std::vector<uint32_t> needs = findNeeds(trace, products);
  return needs.empty() ? 0 : *llvm::max_element(needs);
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

void annotateResults(func::FuncOp function, const Ranges &ranges) {
  Builder builder(function);
  for (unsigned i = 0; i < function.getNumResults(); ++i) {
    const Layout &layout = ranges.getResult(i);
    function.setResultAttr(i, kRangeAttr, layout.range.toAttr(builder));
    if (layout.isComplex)
      function.setResultAttr(i, kComplexAttr, builder.getUnitAttr());
  }
}

} // namespace weft::ckks
