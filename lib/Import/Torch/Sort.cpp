#include "Expansions.h"
#include "Import/Nests.h"
#include "Import/Sorts.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "weft/Dialect/HE/IR/HEOps.h"
#include "weft/Interpreter/ClearOps.h"

namespace weft {

/// The `dimension` of `op`, if all of its operands are static tensors that have
/// it, and the results have the types of the last operands.
static std::optional<uint64_t> getDimension(Operation *op) {
  auto dimension = op->getAttrOfType<IntegerAttr>("dimension");
  if (!dimension || op->getNumResults() == 0 ||
      !llvm::equal(
          op->getResultTypes(),
          op->getOperands().take_back(op->getNumResults()).getTypes()) ||
      !llvm::all_of(op->getOperands(), [&](Value operand) {
        return isStaticTensor(operand) &&
               dimension.getValue().ult(getShape(operand).size());
      }))
    return std::nullopt;
  return dimension.getValue().getZExtValue();
}

/// The comparison that is all of a region, if it is of the first two arguments.
static std::optional<Comparison> getComparison(Operation *op,
                                               unsigned arguments) {
  Block *body = getBody(op, arguments);
  if (!body || body->getOperations().size() != 2)
    return std::nullopt;
  return Comparison::match(body->back().getOperand(0), body->getArgument(0),
                           body->getArgument(1));
}

/// Whether each element of `tensor` is its own index along `dimension`.
static bool countsAlong(Value tensor, uint64_t dimension) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  return op && op->getNumResults() == 1 &&
         op.getIndexingMapsArray().back().isIdentity() &&
         isLoopIndex(op.getBody()->getTerminator()->getOperand(0), dimension);
}

/// The elements of `tensor` at `indices` along `dimension`.
static Value takeAlong(ImplicitLocOpBuilder &b, Value tensor, Value indices,
                       uint64_t dimension) {
  ArrayRef<int64_t> shape = getShape(indices);
  return buildMap(b, shape, getElementTypeOrSelf(tensor),
                  {{indices, b.getMultiDimIdentityMap(shape.size())}},
                  [&](ImplicitLocOpBuilder &inner, ValueRange index) -> Value {
                    SmallVector<Value> point =
                        getLoopIndices(inner, shape.size());
                    point[dimension] = index.front();
                    return tensor::ExtractOp::create(inner, tensor, point);
                  });
}

/// Replaces the first result of `op` with the sorted `keys`, and each other
/// with the payload that goes with them. A null payload is the keys' own
/// indices.
static LogicalResult replaceWithSorted(Operation *op, Value keys,
                                       ArrayRef<Value> payloads,
                                       uint64_t dimension, bool isDescending) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  SmallVector<Value> results = {
      he::SortOp::create(b, type, keys, dimension, isDescending)};
  if (failed(verify(results.front().getDefiningOp())))
    return failure();
  for (auto [payload, result] :
       llvm::zip_equal(payloads, op->getResults().drop_front())) {
    if (getShape(result) != type.getShape() ||
        (payload ? getShape(payload) != getShape(keys)
                 : !holdsIntegers(result)))
      return emitError(op->getLoc(), "the tensors of a sort need one shape");
    bool isIndex = !payload || countsAlong(payload, dimension);
    Value indices = he::ArgsortOp::create(
        b, isIndex ? result.getType() : type.clone(b.getIndexType()), keys,
        dimension, isDescending);
    results.push_back(isIndex ? indices
                              : takeAlong(b, payload, indices, dimension));
  }
  op->replaceAllUsesWith(results);
  op->erase();
  return success();
}

LogicalResult expandSort(Operation *sort) {
  std::optional<uint64_t> dimension = getDimension(sort);
  std::optional<Comparison> order =
      getComparison(sort, 2 * sort->getNumOperands());
  // With a strict comparison, equal keys end in no defined order.
  if (!dimension || !order || sort->getNumResults() != sort->getNumOperands() ||
      (order->isStrict && sort->getNumOperands() != 1))
    return emitError(sort->getLoc(),
                     "a sort must order static tensors by <= or >= on the "
                     "elements of the first");
  return replaceWithSorted(sort, sort->getOperand(0),
                           llvm::to_vector(sort->getOperands().drop_front()),
                           *dimension, order->isGreater);
}

LogicalResult expandTopK(Operation *topK) {
  std::optional<uint64_t> dimension = getDimension(topK);
  std::optional<Comparison> order = getComparison(topK, 2);
  size_t inputs = topK->getNumOperands() - topK->getNumResults();
  if (!dimension || !order || !order->isStrict || topK->getNumResults() != 2 ||
      (inputs != 1 && inputs != 2) ||
      !isFilledWithIdentity(topK->getOperand(inputs), order->isGreater))
    return emitError(topK->getLoc(),
                     "a top-k must order static tensors by < or >, and start "
                     "from values that every element beats");
  return replaceWithSorted(topK, topK->getOperand(0),
                           inputs == 2 ? topK->getOperand(1) : Value(),
                           *dimension, order->isGreater);
}

} // namespace weft
