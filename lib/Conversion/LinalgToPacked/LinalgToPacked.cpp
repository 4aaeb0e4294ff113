// --convert-linalg-to-packed: runs through a tensor program, and hands each
// operation on secrets to the code for its kind.

#include "LayerFinder.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Analysis/Secretness.h"
#include "weft/Approximation/Approximation.h"
#include "weft/Conversion/Layers.h"
#include "weft/Conversion/Passes.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Packing/Ports.h"
#include "weft/Support/Loops.h"

namespace weft {

#define GEN_PASS_DEF_CONVERTLINALGTOPACKED
#include "weft/Conversion/Passes.h.inc"

namespace packed {

static bool isStaticTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.hasStaticShape() && tensor.getNumElements() > 0;
}

static bool isFloatTensor(Type type) {
  return isStaticTensor(type) && isa<FloatType>(getElementTypeOrSelf(type));
}

LayerFinder::LayerFinder(func::FuncOp function)
    : function(function), secrets(findSecrets(function)),
      fromPublicArguments(llvm::to_vector_of<Value>(llvm::make_filter_range(
          function.getArguments(),
          [&](Value argument) { return !secrets.contains(argument); }))),
      builder(function.getLoc(), function.getContext()), layers(builder),
      clear(kMaxSteps) {}

LogicalResult LayerFinder::run() {
  Region region;
  Block *body = builder.createBlock(&region);
  for (BlockArgument argument : function.getArguments()) {
    if (!isFloatTensor(argument.getType()))
      return decline(argument.getLoc(),
                     "every argument must be a tensor of floats");
    if (!secrets.contains(argument))
      continue;
    auto type = TensorType::get(function.getContext(), getShape(argument),
                                LayoutAttr());
    tensors[argument] =
        LazyTensor::of(body->addArgument(type, argument.getLoc()));
  }
  if (failed(declarePublicArguments()))
    return failure();
  for (Operation &op : function.front().without_terminator()) {
    builder.setLoc(op.getLoc());
    if (failed(secrets.involves(&op) ? convert(&op) : runInClear(&op)))
      return failure();
  }

  Operation *terminator = function.front().getTerminator();
  SmallVector<Value> results;
  for (Value result : terminator->getOperands()) {
    if (!secrets.contains(result) || !isFloatTensor(result.getType()))
      return decline(terminator->getLoc(),
                     "every result must be a secret tensor of floats");
    results.push_back(layers.compute(tensors.at(result)));
  }
  func::ReturnOp::create(builder, terminator->getLoc(), results);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*body)))
    if (isOpTriviallyDead(&op))
      op.erase();
  // A packed tensor has no float type, so this cannot wait.
  packing::widenRangesToTypes(function);
  packing::describePublicArguments(function, publicFormula.get());
  SmallVector<DictionaryAttr> attrs;
  for (BlockArgument argument : function.getArguments())
    if (secrets.contains(argument))
      attrs.push_back(function.getArgAttrDict(argument.getArgNumber()));
  function.setType(builder.getFunctionType(body->getArgumentTypes(),
                                           ValueRange(results).getTypes()));
  function.getBody().takeBody(region);
  function.setAllArgAttrs(attrs);
  return success();
}

LogicalResult LayerFinder::decline(Location loc, const Twine &reason) {
  declined = {loc, reason.str()};
  return failure();
}

LogicalResult LayerFinder::decline(Operation *op, const Twine &reason) {
  return decline(builder.getLoc(),
                 "'" + op->getName().getStringRef() + "' " + reason);
}

LogicalResult LayerFinder::convert(Operation *op) {
  for (StringRef name : {kDomainLowerAttr, kDegreeAttr, kCallDegreeAttr})
    if (op->hasAttr(name))
      return decline(op, "has the attribute '" + name + "'");
  if (op->getNumResults() == 0 ||
      (!isInBody(op) && !llvm::all_of(op->getResultTypes(), isStaticTensor)))
    return decline(op, "is not a layer");
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return convertLinalg(structured);
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return convertPad(pad);
  return define(op->getResult(0), Movement::matches(op)
                                      ? convertMovement(op)
                                      : convertElementwise(op));
}

LogicalResult LayerFinder::define(Value value, Result tensor) {
  if (failed(tensor))
    return failure();
  Operation *op = value.getDefiningOp();
  if (tensor->isPublic())
    return decline(op, "must depend on a secret tensor");
  if (Attribute range = op->getAttr(kRangeAttr)) {
    if (failed(checkComputable(op, *tensor)))
      return failure();
    Value x = layers.compute(*tensor);
    auto promise = PromiseOp::create(builder, x.getType(), x,
                                     Range::fromAttr(range)->toAttr(builder));
    promise.setProved(op->hasAttr(kProvedAttr));
    tensor = LazyTensor::of(promise);
  }
  tensors[value] = std::move(*tensor);
  return success();
}

LogicalResult LayerFinder::checkComputable(Operation *op, const LazyTensor &x) {
  if (isInBody(op) && llvm::product_of(x.shape, 1.0) > kMaxBodyElements)
    return decline(op, "is not linear in one secret, and has too many points");
  return success();
}

LazyTensor &LayerFinder::share(Value value) {
  LazyTensor &x = tensors.at(value);
  if (!value.hasOneUse() && !x.base && !x.isView())
    layers.compute(x);
  return x;
}

LazyTensor LayerFinder::take(Value value) {
  LazyTensor &x = tensors.at(value);
  if (!value.hasOneUse() && !x.isFunction())
    layers.compute(x);
  return x;
}

FailureOr<CompactTensor> LayerFinder::getPublic(Operation *user, Value value,
                                                ArrayRef<int64_t> shape) {
  if (holdsPublicSteps(value))
    return declinePublicSteps(user);
  const ClearValue &known = clear.values.at(value);
  Type type = getElementTypeOrSelf(value);
  std::vector<double> elements;
  for (Complex z : known.floats)
    elements.push_back(z.real());
  for (int64_t integer : known.integers)
    elements.push_back(type.isInteger(1) ? integer != 0 : integer);
  if (!type.isIntOrIndexOrFloat() ||
      !llvm::all_of(elements, [](double x) { return std::isfinite(x); }))
    return decline(user, "may mix secrets only with finite real numbers");
  return CompactTensor::compress(shape, elements);
}

LayerFinder::Result LayerFinder::getOperand(Operation *user, Value value,
                                            ArrayRef<int64_t> shape) {
  if (secrets.contains(value))
    return take(value);
  FailureOr<CompactTensor> known =
      getPublic(user, value, isInBody(user) ? ArrayRef(publicShape) : shape);
  if (failed(known))
    return failure();
  return LazyTensor::getPublic(shape, std::move(*known));
}

} // namespace packed

namespace {
struct LinalgToPackedPass
    : impl::ConvertLinalgToPackedBase<LinalgToPackedPass> {
  void runOnOperation() override {
    FailureOr<std::optional<NotALayer>> declined =
        convertLinalgToPacked(getOperation());
    if (succeeded(declined) && *declined)
      emitError((*declined)->loc, (*declined)->reason);
    if (failed(declined) || *declined)
      signalPassFailure();
  }
};
} // namespace

FailureOr<std::optional<NotALayer>>
convertLinalgToPacked(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return std::optional(
        NotALayer{function.getLoc(), "the function must have one block"});
  packed::LayerFinder finder(function);
  if (failed(finder.run()) && !finder.declined)
    return failure();
  return finder.declined;
}

} // namespace weft
