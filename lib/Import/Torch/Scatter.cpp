#include "Expansions.h"
#include "Import/Nests.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Analysis/Secretness.h"
#include "weft/Interpreter/ClearOps.h"

namespace weft {
namespace {

/// Update number u changes the elements of `original` whose index along
/// `dimensions[i]` is `indices[u, i]`. The other dimensions of `updates` are
/// the last ones of `original`.
struct Scatter {
  static std::optional<Scatter> match(Operation *op);

  /// The index of update `number` along `dimensions[i]`.
  Value getIndex(ImplicitLocOpBuilder &b, Value number, size_t i) const;
  /// Whether update `number` is at `position` along `dimensions[i]`. An index
  /// that is out of bounds is refused.
  Value isAt(ImplicitLocOpBuilder &b, Value number, size_t i,
             Value position) const;
  /// What an element `old` at `point` becomes if update `number` hits it.
  Value combine(ImplicitLocOpBuilder &b, Value number, ArrayRef<Value> point,
                Value old) const;
  Value writeLoop(ImplicitLocOpBuilder &b) const;
  Value writeComparisons(ImplicitLocOpBuilder &b) const;

  Value updates, indices, original;
  ArrayRef<int64_t> dimensions;
  Block *body;
  bool hasSecretIndices = false;
};

} // namespace

std::optional<Scatter> Scatter::match(Operation *op) {
  auto map = op->getAttrOfType<DenseI64ArrayAttr>("dimension_map");
  Block *body = getBody(op, 2);
  if (!map || !body || op->getNumOperands() != 3 ||
      !llvm::all_of(op->getOperands(), isStaticTensor) ||
      !llvm::equal(op->getResultTypes(),
                   op->getOperands().take_back().getTypes()))
    return std::nullopt;
  Scatter scatter{op->getOperand(0), op->getOperand(1), op->getOperand(2),
                  map.asArrayRef(), body};
  ArrayRef<int64_t> updates = getShape(scatter.updates);
  SmallVector<int64_t> slice(getShape(scatter.original));
  for (uint64_t dimension : scatter.dimensions) {
    if (dimension >= slice.size())
      return std::nullopt;
    slice[dimension] = 1;
  }
  Type element = getElementTypeOrSelf(scatter.original);
  if (updates.empty() || updates.size() > slice.size() + 1 ||
      ArrayRef(slice).take_back(updates.size() - 1) != updates.drop_front() ||
      llvm::product_of(slice) != llvm::product_of(updates.drop_front()) ||
      getShape(scatter.indices) != ArrayRef<int64_t>{updates[0], map.size()} ||
      !holdsIntegers(scatter.indices) ||
      !llvm::all_equal<Type>({element, getElementTypeOrSelf(scatter.updates),
                              body->getArgument(0).getType(),
                              body->getArgument(1).getType(),
                              body->back().getOperand(0).getType()}))
    return std::nullopt;
  return scatter;
}

Value Scatter::getIndex(ImplicitLocOpBuilder &b, Value number, size_t i) const {
  Value index = tensor::ExtractOp::create(
      b, indices, ValueRange{number, arith::ConstantIndexOp::create(b, i)});
  return index.getType().isIndex()
             ? index
             : arith::IndexCastOp::create(b, b.getIndexType(), index);
}

Value Scatter::isAt(ImplicitLocOpBuilder &b, Value number, size_t i,
                    Value position) const {
  using enum arith::CmpIPredicate;
  Value index = getIndex(b, number, i);
  int64_t extent = getShape(original)[dimensions[i]];
  if (!hasSecretIndices) {
    // A read has its bounds checked at compile time.
    Value positions = arith::ConstantOp::create(
        b, b.getIndexTensorAttr(llvm::to_vector(llvm::seq(extent))));
    return arith::CmpIOp::create(
        b, eq, tensor::ExtractOp::create(b, positions, index), position);
  }
  // A bad index becomes one so large that the guard trips.
  auto constant = [&](int64_t x) -> Value {
    return arith::ConstantIndexOp::create(b, x);
  };
  Value isAbove = arith::CmpIOp::create(b, sgt, index, constant(-1));
  Value isBelow = arith::CmpIOp::create(b, slt, index, constant(extent));
  auto checked =
      arith::SelectOp::create(b, arith::AndIOp::create(b, isAbove, isBelow),
                              index, constant(4 * extent));
  checked->setDiscardableAttr(kRangeAttr, Range{0, extent - 1.0}.toAttr(b));
  return arith::CmpIOp::create(b, eq, checked, position);
}

Value Scatter::combine(ImplicitLocOpBuilder &b, Value number,
                       ArrayRef<Value> point, Value old) const {
  SmallVector<Value> own(point);
  for (int64_t dimension : dimensions)
    own[dimension] = arith::ConstantIndexOp::create(b, 0);
  own.erase(own.begin(), own.end() - (getShape(updates).size() - 1));
  own.insert(own.begin(), number);
  IRMapping mapping;
  mapping.map(body->getArgument(0), tensor::ExtractOp::create(b, updates, own));
  mapping.map(body->getArgument(1), old);
  for (Operation &op : llvm::drop_end(*body))
    b.clone(op, mapping);
  return mapping.lookupOrDefault(body->back().getOperand(0));
}

Value Scatter::writeLoop(ImplicitLocOpBuilder &b) const {
  auto constant = [&](int64_t x) -> Value {
    return arith::ConstantIndexOp::create(b, x);
  };
  Value zero = constant(0);
  auto buildBody = [&](OpBuilder &builder, Location loc, Value number,
                       ValueRange tensor) {
    ImplicitLocOpBuilder inner(loc, builder);
    SmallVector<Value> point(getShape(original).size(), zero);
    for (auto [i, dimension] : llvm::enumerate(dimensions))
      point[dimension] = getIndex(inner, number, i);
    Value old = tensor::ExtractOp::create(inner, tensor.front(), point);
    Value next = tensor::InsertOp::create(
        inner, combine(inner, number, point, old), tensor.front(), point);
    scf::YieldOp::create(inner, next);
  };
  Value end = constant(getShape(updates).front());
  return scf::ForOp::create(b, zero, end, constant(1), original, buildBody)
      .getResult(0);
}

Value Scatter::writeComparisons(ImplicitLocOpBuilder &b) const {
  unsigned rank = getShape(original).size();
  auto update = [&](ImplicitLocOpBuilder &inner, ValueRange old) -> Value {
    SmallVector<Value> point = getLoopIndices(inner, rank + 1);
    Value number = point.pop_back_val();
    Value hits = arith::ConstantIntOp::create(inner, 1, /*width=*/1);
    for (auto [i, dimension] : llvm::enumerate(dimensions))
      hits = arith::AndIOp::create(inner, hits,
                                   isAt(inner, number, i, point[dimension]));
    return arith::SelectOp::create(
        inner, hits, combine(inner, number, point, old.back()), old.back());
  };
  return buildFold(b, original, getShape(updates).front(), {}, update);
}

LogicalResult expandScatter(Operation *op) {
  std::optional<Scatter> scatter = Scatter::match(op);
  auto function = op->getParentOfType<func::FuncOp>();
  if (!scatter || !function)
    return emitError(op->getLoc(), "a scatter must update single elements, or "
                                   "whole slices, of a static tensor");
  ImplicitLocOpBuilder b(op->getLoc(), op);
  scatter->hasSecretIndices = findSecrets(function).contains(scatter->indices);
  bool isKnown = !Dependence(SmallVector<Value>(function.getArguments()))
                      .contains(scatter->indices);
  op->getResult(0).replaceAllUsesWith(
      isKnown && llvm::product_of(getShape(scatter->updates).drop_front()) == 1
          ? scatter->writeLoop(b)
          : scatter->writeComparisons(b));
  op->erase();
  return success();
}

} // namespace weft
