// What --ckks-select-params leaves for the passes that follow its plan.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_PLANNEDFUNCTION_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_PLANNEDFUNCTION_H

#include "Dialect/CKKS/Transforms/BootstrapPlacement/Placement.h"
#include "mlir/Pass/AnalysisManager.h"
#include "weft/Cost/Pricing.h"
#include "weft/Interpreter/Precision.h"

namespace weft::ckks {

/// To price a plan and to check its precision, the planner places the
/// bootstraps, assigns levels to a copy of the function, and simulates that.
/// This analysis of the module keeps the results. It only saves time: the later
/// passes give the same from the plan alone.
struct PlannedFunction {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlannedFunction)

  explicit PlannedFunction(Operation * = nullptr) {}

  /// The analysis, if there is one and `function` has not changed since.
  static PlannedFunction *lookup(AnalysisManager analyses,
                                 func::FuncOp function) {
    auto cached = analyses.getCachedParentAnalysis<PlannedFunction>(
        function->getParentOp());
    return cached && cached->get().source == OperationFingerPrint(function)
               ? &cached->get()
               : nullptr;
  }

  PlanAttr plan;
  ProgramPrice price;
  /// The function as it was planned. A pass on functions may change it, and
  /// leave the module's analyses in place.
  std::optional<OperationFingerPrint> source;
  Placement placement;
  OwningOpRef<func::FuncOp> function;
  ErrorEstimate errors;
};

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_PLANNEDFUNCTION_H
