// What --ckks-select-params leaves for --ckks-manage-levels.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_PLANNEDFUNCTION_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_PLANNEDFUNCTION_H

#include "weft/Interpreter/Precision.h"

namespace weft::ckks {

/// To price a plan and to check its precision, the planner assigns levels to a
/// copy of the function and simulates that. This analysis of the module keeps
/// both results. It only saves time: level
/// management gives the same from the plan alone.
struct PlannedFunction {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlannedFunction)

  explicit PlannedFunction(Operation * = nullptr) {}

  PlanAttr plan;
  /// The function as it was planned. A pass on functions may change it, and
  /// leave the module's analyses in place.
  std::optional<OperationFingerPrint> source;
  OwningOpRef<func::FuncOp> function;
  ErrorEstimate errors;
};

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_PLANNING_PLANNEDFUNCTION_H
