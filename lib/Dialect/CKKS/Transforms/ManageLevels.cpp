// --ckks-manage-levels: gives every ciphertext its level and scale.

#include "Levels/AssignLevels.h"
#include "Levels/RecordErrors.h"
#include "Planning/PlannedFunction.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "weft/Dialect/CKKS/Transforms/Passes.h"
#include "weft/Support/Functions.h"
#include "weft/Support/Loops.h"
#include "weft/Support/Remarks.h"

#include <cmath>

namespace weft::ckks {

#define GEN_PASS_DEF_CKKSMANAGELEVELS
#include "weft/Dialect/CKKS/Transforms/Passes.h.inc"

/// Checks a function whose levels were written by hand: they are kept, but each
/// modulus must hold its values.
static LogicalResult checkManaged(func::FuncOp function, PlanAttr plan) {
  FailureOr<Trace> trace = Trace::compute(function);
  if (failed(trace))
    return failure();
  FailureOr<Ranges> ranges = Ranges::compute(function, *trace);
  if (failed(ranges))
    return failure();
  function.walk([](BootstrapOp op) { op.setReal(true); });
  // A value that only a guard reads may overflow, since that trips the guard.
  std::vector<bool> matters = trace->findSources([&](Trace::Id id) {
    return llvm::is_contained(
        ArrayRef(trace->results).drop_back(trace->ports.guards.size()), id);
  });
  for (Trace::Id id :
       ArrayRef(trace->results).drop_back(trace->ports.guards.size()))
    matters[id] = true;
  for (auto [id, step] : llvm::enumerate(trace->steps)) {
    Value value = step.value;
    CiphertextType type = step.getType();
    // A bound is never lowered, since the plan's levels may be made for it.
    if (auto op = dyn_cast_if_present<BootstrapOp>(step.getOp())) {
      double bound =
          std::max(ranges->getMagnitude(id),
                   op.getBound() ? op.getBound()->convertToDouble() : 0);
      op.setBound(APFloat(bound != 0 ? bound : 1));
      op.setReal(op.getReal() && ranges->isReal(id));
    }
    if (!type.getManaged() || type.getLevel() >= plan.getLevels().size())
      return emitError(value.getLoc(), "this value needs a level of the plan");
    double needed =
        std::log2(ranges->getMagnitude(id)) + type.getScale().log2() + 1;
    double held = modulusBits(plan.getPrimes(), plan.getBasis(type.getLevel()));
    if (needed >= held && (matters[id] || trace->ports.guards.empty()))
      return emitError(value.getLoc(), "this value could overflow: it needs ")
             << int(std::ceil(needed)) << " bits, and its level has "
             << int(held);
  }
  ranges->annotateResults(function, trace->ports);
  return success();
}

static LogicalResult manageLevels(func::FuncOp function, PlanAttr plan) {
  if (isManaged(function))
    return checkManaged(function, plan);
  FailureOr<LevelAssigner> assigner = LevelAssigner::create(function);
  if (failed(assigner))
    return failure();
  FailureOr<Assignment> result = assigner->assign(plan);
  if (failed(result))
    return failure();
  replaceFunction(function, *result->function);
  return success();
}

namespace {
struct ManageLevelsPass : impl::CKKSManageLevelsBase<ManageLevelsPass> {
  using Base::Base;

  /// Gives the function its levels, and returns the errors that it then has.
  FailureOr<ErrorEstimate> applyPlan(PlanAttr plan) {
    func::FuncOp function = getOperation();
    if (PlannedFunction *planned =
            PlannedFunction::lookup(getAnalysisManager(), function)) {
      replaceFunction(function, *std::exchange(planned->function, {}));
      return planned->errors;
    }
    if (failed(manageLevels(function, plan)))
      return failure();
    return estimateError(function, modelPlan(plan), plan.getValueBits());
  }

  void runOnOperation() override {
    PlanAttr plan = PlanAttr::lookup(getOperation());
    if (!plan) {
      emitError(getOperation().getLoc(),
                "needs a 'ckks.plan'; run --ckks-select-params");
      return signalPassFailure();
    }
    llvm::SetVector<Location> unrolled;
    for (Operation &op : getOperation().getOps())
      if (getTripCount(&op))
        unrolled.insert(op.getLoc());
    FailureOr<ErrorEstimate> errors = applyPlan(plan);
    if (failed(errors))
      return signalPassFailure();
    recordErrors(getOperation(), plan, *errors,
                 precision != 0 ? precision : plan.getPrecision());

    getOperation().walk([&](Operation *op) {
      if (isa<BootstrapOp>(op))
        numBootstraps += countRuns(op);
      if (std::optional<uint64_t> trips = getTripCount(op)) {
        ++numLoops;
        unrolled.remove(op->getLoc());
        remarkPassed(*this, op->getLoc(), "Loop",
                     "{0} runs of {1} operations stay a loop", *trips,
                     getLoopBody(op).getOperations().size() - 1);
      }
    });
    for (Location loc : unrolled)
      remarkPassed(
          *this, loc, "Unrolled",
          "the loop is written out: it is short, or its scales do not repeat");
  }
};
} // namespace

} // namespace weft::ckks
