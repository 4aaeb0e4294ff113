#include "Nests.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

namespace weft {

static Value buildZeros(ImplicitLocOpBuilder &b, ArrayRef<int64_t> shape,
                        Type element) {
  return arith::ConstantOp::create(
      b, b.getZeroAttr(RankedTensorType::get(shape, element)));
}

static Value buildNest(ImplicitLocOpBuilder &b, Value start, unsigned loops,
                       ArrayRef<NestInput> inputs, NestBody body) {
  auto type = cast<RankedTensorType>(start.getType());
  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const NestInput &input : inputs) {
    tensors.push_back(input.tensor);
    maps.push_back(input.map);
  }
  maps.push_back(
      b.getMultiDimIdentityMap(loops).getMajorSubMap(type.getRank()));
  if (type.getRank() == 0)
    maps.back() = AffineMap::get(loops, 0, b.getContext());
  SmallVector kinds(type.getRank(), utils::IteratorType::parallel);
  kinds.resize(loops, utils::IteratorType::reduction);
  auto buildBody = [&](OpBuilder &builder, Location loc, ValueRange scalars) {
    ImplicitLocOpBuilder inner(loc, builder);
    linalg::YieldOp::create(inner, body(inner, scalars));
  };
  return linalg::GenericOp::create(b, type, tensors, start, maps, kinds,
                                   buildBody)
      .getResult(0);
}

Value buildMap(ImplicitLocOpBuilder &b, ArrayRef<int64_t> shape, Type element,
               ArrayRef<NestInput> inputs, NestBody body) {
  return buildNest(b, buildZeros(b, shape, element), shape.size(), inputs,
                   [&](ImplicitLocOpBuilder &inner, ValueRange scalars) {
                     return body(inner, scalars.drop_back());
                   });
}

Value buildFold(ImplicitLocOpBuilder &b, Value start, int64_t steps,
                ArrayRef<NestInput> inputs, NestBody body) {
  // A loop takes its bound from an operand, so this one only has that length.
  unsigned loops = cast<RankedTensorType>(start.getType()).getRank() + 1;
  SmallVector<NestInput> all(inputs);
  all.push_back({tensor::EmptyOp::create(b, ArrayRef(steps), b.getF64Type()),
                 AffineMap::get(loops, 0, b.getAffineDimExpr(loops - 1))});
  return buildNest(b, start, loops, all,
                   [&](ImplicitLocOpBuilder &inner, ValueRange scalars) {
                     SmallVector<Value> own(scalars.drop_back(2));
                     own.push_back(scalars.back());
                     return body(inner, own);
                   });
}

Value buildSum(ImplicitLocOpBuilder &b, ArrayRef<int64_t> shape, int64_t terms,
               Type element, ArrayRef<NestInput> inputs, NestBody body) {
  auto add = [&](ImplicitLocOpBuilder &inner, ValueRange scalars) -> Value {
    Value term = body(inner, scalars.drop_back());
    if (isa<FloatType>(element))
      return arith::AddFOp::create(inner, scalars.back(), term);
    if (element.isInteger(1))
      return arith::OrIOp::create(inner, scalars.back(), term);
    return arith::AddIOp::create(inner, scalars.back(), term);
  };
  return buildFold(b, buildZeros(b, shape, element), terms, inputs, add);
}

Value createSplat(ImplicitLocOpBuilder &b, Type type, double number) {
  TypedAttr attr = b.getFloatAttr(getElementTypeOrSelf(type), number);
  if (auto tensor = dyn_cast<ShapedType>(type))
    attr = DenseElementsAttr::get(tensor, attr);
  return arith::ConstantOp::create(b, attr);
}

SmallVector<Value> getLoopIndices(ImplicitLocOpBuilder &b, unsigned count) {
  return llvm::map_to_vector(llvm::seq(count), [&](unsigned loop) -> Value {
    return linalg::IndexOp::create(b, loop);
  });
}

} // namespace weft
