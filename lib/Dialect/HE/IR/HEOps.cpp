// Registers the he dialect, and verifies its operations.

#include "weft/Dialect/HE/IR/HEOps.h"

#include "mlir/IR/Builders.h"

#include "weft/Dialect/HE/IR/HEDialect.cpp.inc"

#define GET_OP_CLASSES
#include "weft/Dialect/HE/IR/HEOps.cpp.inc"

namespace weft::he {

void HEDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "weft/Dialect/HE/IR/HEOps.cpp.inc"
      >();
}

static LogicalResult verifyPlaces(auto op) {
  SmallVector<int64_t> shape(op.getInput().getType().getShape());
  ArrayRef<int64_t> kept = op.getType().getShape();
  if (op.getDimension() >= shape.size() || kept.size() != shape.size())
    return op.emitOpError("needs a dimension that its input and result have");
  uint64_t count = kept[op.getDimension()];
  uint64_t length = std::exchange(shape[op.getDimension()], count);
  if (shape != kept || count > length || op.getFirst() > length - count)
    return op.emitOpError("must keep places that its input has");
  return success();
}

LogicalResult SortOp::verify() {
  if (getType().getElementType() != getInput().getType().getElementType())
    return emitOpError("must keep its input's element type");
  return verifyPlaces(*this);
}

LogicalResult ArgsortOp::verify() { return verifyPlaces(*this); }

Order Order::along(ArrayRef<int64_t> shape, uint64_t dimension) {
  return {.rows = llvm::product_of(shape) / shape[dimension],
          .length = shape[dimension],
          .stride = llvm::product_of(shape.drop_front(dimension + 1))};
}

static Order describe(auto op, bool isLaterFirst) {
  Order order =
      Order::along(op.getInput().getType().getShape(), op.getDimension());
  order.first = op.getFirst();
  order.count = op.getType().getDimSize(op.getDimension());
  order.isDescending = op.getDescending();
  order.isLaterFirst = isLaterFirst;
  return order;
}

std::optional<Order> Order::of(Operation *op) {
  if (auto sort = dyn_cast<SortOp>(op))
    return describe(sort, /*isLaterFirst=*/false);
  if (auto argsort = dyn_cast<ArgsortOp>(op))
    return describe(argsort, argsort.getLaterFirst());
  return std::nullopt;
}

} // namespace weft::he
