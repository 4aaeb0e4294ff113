#include "Casts.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Interpreter/ClearOps.h"

namespace weft {

static Type withElement(Type type, Type element) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor ? tensor.clone(element) : element;
}

Type toRealType(Type type) {
  return withElement(type, Float64Type::get(type.getContext()));
}

Value toReal(ImplicitLocOpBuilder &b, Value value, bool isUnsigned) {
  if (!holdsIntegers(value))
    return value;
  Type real = toRealType(value.getType());
  if (value.getDefiningOp<tensor::EmptyOp>())
    return tensor::EmptyOp::create(b, real, ValueRange());
  if (getElementTypeOrSelf(value).isIndex())
    value = arith::IndexCastOp::create(
        b, withElement(value.getType(), b.getI64Type()), value);
  if (isUnsigned)
    return arith::UIToFPOp::create(b, real, value);
  return arith::SIToFPOp::create(b, real, value);
}

Value toTruth(ImplicitLocOpBuilder &b, Value value) {
  if (holdsIntegers(value))
    return value;
  return UnrealizedConversionCastOp::create(
             b, withElement(value.getType(), b.getI1Type()), value)
      .getResult(0);
}

Value convertFloats(ImplicitLocOpBuilder &b, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (getElementTypeOrSelf(value).getIntOrFloatBitWidth() <
      getElementTypeOrSelf(type).getIntOrFloatBitWidth())
    return arith::ExtFOp::create(b, type, value);
  return arith::TruncFOp::create(b, type, value);
}

} // namespace weft
