#include "weft/Dialect/CKKS/IR/Maps.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "weft/Support/FormulaText.h"

namespace weft::ckks {

/// Drops the unused slots at the end of a mask, so that equal sets of slots get
/// equal attributes.
static ArrayRef<bool> trim(ArrayRef<bool> used) {
  while (!used.empty() && !used.back())
    used = used.drop_back();
  return used;
}

MapOp createMap(OpBuilder &builder, Location loc, Value x,
                const rt::Formula &formula, ArrayRef<bool> used,
                unsigned degree) {
  return MapOp::create(builder, loc, x.getType(), x, printFormula(formula),
                       trim(used),
                       degree ? builder.getI32IntegerAttr(degree) : nullptr,
                       /*gap=*/nullptr, /*blur=*/nullptr);
}

PromiseOp createPromise(OpBuilder &builder, Location loc, Value x, Range range,
                        ArrayRef<bool> used) {
  return PromiseOp::create(builder, loc, x.getType(), x, trim(used),
                           range.toAttr(builder), /*real=*/false,
                           /*calibrated=*/false, /*proved=*/false,
                           /*untied=*/false, /*trusted=*/nullptr);
}

void setBearableNoise(PromiseOp op, double noise, unsigned precision) {
  // The planner keeps noise three bits below the precision, at 2^-(precision +
  // 3) of the unit.
  op->setAttr(kUnitAttr,
              Builder(op).getF64FloatAttr(std::ldexp(noise, precision + 3)));
}

double getPromiseTolerance(PromiseOp op) {
  Range range = *Range::fromAttr(op.getRange());
  double tolerance = 1e-9 * range.bound();
  if (auto margin =
          op->getParentOfType<FunctionOpInterface>()->getAttrOfType<FloatAttr>(
              kApproximatedAttr))
    tolerance += margin.getValueAsDouble() * (range.high - range.low);
  return tolerance;
}

Range getTrustedRange(PromiseOp op) {
  if (std::optional<ArrayRef<double>> ends = op.getTrusted())
    return {ends->front(), ends->back()};
  return *Range::fromAttr(op.getRange());
}

RealFunction::RealFunction(MapOp op)
    : formula(llvm::cantFail(parseFormula(op.getFormula()))) {}

} // namespace weft::ckks
