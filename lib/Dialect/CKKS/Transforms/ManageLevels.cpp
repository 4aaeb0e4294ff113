#include "AssignLevels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "weft/Analysis/Ciphertexts.h"
#include "weft/Dialect/CKKS/Transforms/Passes.h"

#include <cmath>

namespace weft::ckks {

#define GEN_PASS_DEF_CKKSMANAGELEVELS
#include "weft/Dialect/CKKS/Transforms/Passes.h.inc"

/// Levels written by hand are kept, but must hold their values like any others.
static LogicalResult checkManaged(func::FuncOp function, PlanAttr plan) {
  FailureOr<Ranges> ranges = Ranges::compute(function);
  if (failed(ranges))
    return failure();
  for (Value value : getCiphertexts(function)) {
    CiphertextType type = getCiphertextType(value);
    if (!type.getManaged() || type.getLevel() >= plan.getLevels().size())
      return emitError(value.getLoc(), "this value needs a level of the plan");
    double needed =
        std::log2(ranges->getMagnitude(value)) + type.getScale().log2() + 1;
    double held = modulusBits(plan.getPrimes(), plan.getBasis(type.getLevel()));
    if (needed >= held)
      return emitError(value.getLoc(), "this value could overflow: it needs ")
             << int(std::ceil(needed)) << " bits, and its level has "
             << int(held);
  }
  annotateResults(function, *ranges);
  return success();
}

static LogicalResult manageLevels(func::FuncOp function) {
  PlanAttr plan = PlanAttr::lookup(function);
  if (!plan)
    return emitError(function.getLoc(),
                     "needs a 'ckks.plan'; run --ckks-select-params");
  if (isManaged(function))
    return checkManaged(function, plan);
  FailureOr<LevelAssigner> assigner = LevelAssigner::create(function);
  if (failed(assigner))
    return failure();

  LevelChain chain = plan.getChain();
  Assignment result =
      assigner->assign({plan.getValueBits(), plan.getPlainBits()}, &chain);
  if (std::optional<unsigned> depth = result.findOverflow(chain)) {
    InFlightDiagnostic error = emitError(result.reached[*depth]);
    if (*depth >= chain.levels.size())
      return error << "the plan has " << chain.levels.size()
                   << " levels, and the program needs "
                   << result.demand.capacityBits.size();
    return error << "level " << chain.levels.size() - 1 - *depth
                 << " of the plan could overflow: it needs "
                 << int(std::ceil(result.demand.capacityBits[*depth]))
                 << " bits";
  }
  function.getBody().takeBody(result.function->getBody());
  function->setAttrs(result.function.get()->getAttrDictionary());
  return success();
}

namespace {
struct ManageLevelsPass : impl::CKKSManageLevelsBase<ManageLevelsPass> {
  void runOnOperation() override {
    if (failed(manageLevels(getOperation())))
      signalPassFailure();
  }
};
} // namespace

} // namespace weft::ckks
