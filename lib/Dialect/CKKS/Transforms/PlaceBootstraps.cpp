// --ckks-place-bootstraps: marks the values that are to be bootstrapped.

#include "BootstrapPlacement/Sites.h"
#include "Levels/AssignLevels.h"
#include "Planning/PlannedFunction.h"

#include "weft/Dialect/CKKS/Transforms/Passes.h"

namespace weft::ckks {

#define GEN_PASS_DEF_CKKSPLACEBOOTSTRAPS
#include "weft/Dialect/CKKS/Transforms/Passes.h.inc"

namespace {
struct PlaceBootstrapsPass
    : impl::CKKSPlaceBootstrapsBase<PlaceBootstrapsPass> {
  void runOnOperation() override {
    if (failed(place(getOperation())))
      signalPassFailure();
  }

  LogicalResult place(func::FuncOp function) {
    PlanAttr plan = PlanAttr::lookup(function);
    if (!plan)
      return emitError(function.getLoc(),
                       "needs a 'ckks.plan'; run --ckks-select-params");
    if (!plan.getBootstrap() || isManaged(function) || hasSites(function))
      return success();
    if (PlannedFunction *planned =
            PlannedFunction::lookup(getAnalysisManager(), function)) {
      numValues +=
          writeSites(Trace::compute(function).value(), planned->placement);
      planned->source.emplace(function);
      return success();
    }
    // Whether a sum consumes a level depends on its addends' scales, so the
    // placement is found by assigning levels to a copy.
    FailureOr<LevelAssigner> assigner = LevelAssigner::create(function);
    if (failed(assigner))
      return failure();
    FailureOr<Assignment> assignment = assigner->assign(plan);
    if (failed(assignment))
      return failure();
    numValues += writeSites(assigner->getTrace(), assignment->placement);
    return success();
  }
};
} // namespace

} // namespace weft::ckks
