#include "Expansions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

namespace weft {

/// The one operation of a scan's region, if that combines the region's two
/// arguments into what it yields. Otherwise null.
static Operation *findCombiner(Operation *scan) {
  Block *body = getBody(scan, 2);
  if (!body || body->getOperations().size() != 2 ||
      !llvm::equal(body->front().getOperands(), body->getArguments()) ||
      !llvm::equal(body->front().getResults(), body->back().getOperands()))
    return nullptr;
  return &body->front();
}

LogicalResult expandScan(Operation *scan) {
  auto dimension = scan->getAttrOfType<IntegerAttr>("dimension");
  auto inclusive = scan->getAttrOfType<BoolAttr>("inclusive");
  Operation *combiner = findCombiner(scan);
  std::optional<TypedAttr> start =
      combiner ? arith::getNeutralElement(combiner) : std::nullopt;
  auto type = scan->getNumOperands() == 3
                  ? dyn_cast<RankedTensorType>(scan->getOperand(0).getType())
                  : RankedTensorType();
  if (!start || !inclusive || !inclusive.getValue() || !type ||
      !type.hasStaticShape() || start->getType() != type.getElementType() ||
      !dimension || dimension.getValue().uge(type.getRank()))
    return emitError(scan->getLoc(),
                     "a scan must be an inclusive sum, product, maximum or "
                     "minimum along one dimension of a static tensor");
  unsigned along = dimension.getValue().getZExtValue();
  RankedTensorType lastType = RankedTensorType::Builder(type).dropDim(along);
  SmallVector<Type> types = {type, lastType};
  if (!llvm::equal(scan->getResultTypes(), types))
    return emitError(scan->getLoc(), "this scan must give ")
           << type << " and " << lastType;

  ImplicitLocOpBuilder b(scan->getLoc(), scan);
  SmallVector<Value> outputs = {
      tensor::EmptyOp::create(b, type, ValueRange()),
      arith::ConstantOp::create(b, DenseElementsAttr::get(lastType, *start))};
  AffineMap all = b.getMultiDimIdentityMap(type.getRank());
  SmallVector loops(type.getRank(), utils::IteratorType::parallel);
  loops[along] = utils::IteratorType::reduction;
  auto buildBody = [&](OpBuilder &inner, Location loc, ValueRange scalars) {
    IRMapping mapping;
    mapping.map(combiner->getOperand(0), scalars[2]);
    mapping.map(combiner->getOperand(1), scalars[0]);
    Value next = inner.clone(*combiner, mapping)->getResult(0);
    linalg::YieldOp::create(inner, loc, ValueRange{next, next});
  };
  auto nest = linalg::GenericOp::create(
      b, types, scan->getOperand(0), outputs,
      ArrayRef<AffineMap>{all, all, all.dropResult(along)}, loops, buildBody);
  scan->replaceAllUsesWith(nest);
  scan->erase();
  return success();
}

} // namespace weft
