// Turns the operations that only move elements into copies, which the layers
// around them take in: slices, padding, concatenations, reshapes and gathers.

#include "Gathers.h"
#include "LayerFinder.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "llvm/ADT/TypeSwitch.h"

namespace weft::packed {

/// Each copy of a gather becomes a layer of its own.
constexpr double kMaxCopies = 256;

/// The map from a tensor's indices to those of its row-major merger into
/// `groups`.
static AffineMap getMergingMap(ArrayRef<ReassociationIndices> groups,
                               Value tensor) {
  ArrayRef<int64_t> shape = getShape(tensor);
  SmallVector<LinearIndex> indices(groups.size(),
                                   {0, SmallVector<int64_t>(shape.size())});
  for (auto [group, index] : llvm::zip_equal(groups, indices)) {
    int64_t stride = 1;
    for (int64_t d : llvm::reverse(group))
      index.factors[d] = std::exchange(stride, stride * shape[d]);
  }
  return getLinearMap(indices, shape.size(), tensor.getContext());
}

/// The map from the indices of a slice to those of the whole tensor.
template <class SliceOp> static AffineMap getSliceMap(SliceOp op) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  size_t rank = dropped.size() - dropped.count(), next = 0;
  SmallVector<LinearIndex> indices;
  for (auto [d, offset, stride] :
       llvm::enumerate(op.getStaticOffsets(), op.getStaticStrides())) {
    indices.push_back({offset, SmallVector<int64_t>(rank)});
    if (!dropped[d])
      indices.back().factors[next++] = stride;
  }
  return getLinearMap(indices, rank, op.getContext());
}

LayerFinder::Result LayerFinder::convertMovement(Operation *op) {
  return llvm::TypeSwitch<Operation *, Result>(op)
      .Case([&](tensor::CastOp cast) { return take(cast.getSource()); })
      .Case([&](tensor::CollapseShapeOp merge) {
        return layers.accumulate(
            share(merge.getSrc()),
            getMergingMap(merge.getReassociationIndices(), merge.getSrc()),
            getShape(merge));
      })
      .Case([&](tensor::ExpandShapeOp split) {
        return layers.read(
            share(split.getSrc()),
            getMergingMap(split.getReassociationIndices(), split),
            getShape(split));
      })
      .Case([&](tensor::ConcatOp concat) { return convertConcat(concat); })
      .Case([&](tensor::ExtractOp read) { return convertGather(read); })
      .Case([&](tensor::ExtractSliceOp read) { return convertSlice(read); })
      .Case(
          [&](tensor::InsertSliceOp write) { return convertInsertion(write); })
      .Default([&](Operation *) { return decline(op, "is not a layer"); });
}

/// `x` at `offsets` in a tensor of zeros of this shape.
LazyTensor LayerFinder::place(LazyTensor x, ArrayRef<int64_t> offsets,
                              ArrayRef<int64_t> shape) {
  SmallVector<LinearIndex> indices =
      *getLinearIndices(builder.getMultiDimIdentityMap(shape.size()));
  for (auto [index, offset] : llvm::zip_equal(indices, offsets))
    index.constant = offset;
  return layers.accumulate(
      x, getLinearMap(indices, shape.size(), builder.getContext()), shape);
}

LogicalResult LayerFinder::convertPad(tensor::PadOp op) {
  Value padding = op.getConstantPaddingValue();
  if (!padding || secrets.contains(padding) || op->getNumOperands() != 1)
    return decline(op, "must pad by fixed amounts with a public number");
  if ((op->isAncestor(padding.getParentBlock()->getParentOp()) &&
       failed(clear.run(padding.getDefiningOp()))) ||
      failed(StridedMovement::get(op, clear.values)))
    return failure();
  const Slots &floats = clear.values.at(padding).floats;
  if (!floats.empty() && !op->hasAttr(kRangeAttr) &&
      llvm::all_of(op->getUses(), [&](OpOperand &use) {
        return ignoresPadding(use, floats.front().real());
      }))
    return success();

  // Padding x with v is padding x - v with zeros, and adding v.
  FailureOr<CompactTensor> known = getPublic(op, padding, {});
  if (failed(known))
    return failure();
  double value = *known->getSplat();
  LazyTensor shifted;
  LazyTensor *x = &share(op.getSource());
  if (value != 0) {
    shifted = layers.add(take(op.getSource()),
                         LazyTensor::getSplat(x->shape, -value));
    x = &shifted;
  }
  layers.makeUnbiasedView(*x);
  return define(op, layers.add(place(*x, op.getStaticLow(), getShape(op)),
                               LazyTensor::getSplat(getShape(op), value)));
}

LayerFinder::Result LayerFinder::convertSlice(tensor::ExtractSliceOp op) {
  if (op->getNumOperands() != 1)
    return decline(op, "must have fixed offsets, sizes and strides");
  // This checks the bounds of the slice.
  if (failed(StridedMovement::get(op, clear.values)))
    return failure();
  return layers.read(share(op.getSource()), getSliceMap(op), getShape(op));
}

LayerFinder::Result LayerFinder::convertInsertion(tensor::InsertSliceOp op) {
  if (op->getNumOperands() != 2)
    return decline(op, "must have fixed offsets, sizes and strides");
  if (failed(StridedMovement::get(op, clear.values)))
    return failure();
  ArrayRef<int64_t> shape = getShape(op), sliceShape = getShape(op.getSource());
  Result slice = getOperand(op, op.getSource(), sliceShape);
  Result whole = getOperand(op, op.getDest(), shape);
  if (failed(slice) || failed(whole))
    return failure();
  if (!slice->isPublic())
    layers.makeUnbiasedView(*slice);
  AffineMap map = getSliceMap(op);
  LazyTensor placed = layers.accumulate(*slice, map, shape);
  if (whole->isPublic() && whole->bias.getSplat() == 0.0)
    return placed;
  LazyTensor overwritten = LazyTensor::getSplat(sliceShape, -1);
  LazyTensor kept = layers.add(layers.accumulate(overwritten, map, shape),
                               LazyTensor::getSplat(shape, 1));
  return layers.add(layers.multiply(std::move(*whole), std::move(kept)),
                    std::move(placed));
}

LayerFinder::Result LayerFinder::convertConcat(tensor::ConcatOp op) {
  LazyTensor whole = LazyTensor::getSplat(getShape(op), 0);
  SmallVector<int64_t> offsets(op.getRank());
  for (Value part : op.getInputs()) {
    if (getSize(part) == 0)
      continue;
    Result x = secrets.contains(part) ? share(part)
                                      : getOperand(op, part, getShape(part));
    if (failed(x))
      return failure();
    whole = layers.add(std::move(whole),
                       place(std::move(*x), offsets, getShape(op)));
    offsets[op.getDim()] += getShape(part)[op.getDim()];
  }
  return whole;
}

LayerFinder::Result LayerFinder::convertGather(tensor::ExtractOp op) {
  if (!tensors.contains(op.getTensor()) ||
      llvm::any_of(op.getIndices(),
                   [&](Value index) { return secrets.contains(index); }))
    return decline(op, "must have public indices");
  // This checks the bounds of the indices.
  if (failed(Movement::get(op, clear.values)))
    return failure();
  SmallVector<CompactTensor> indices;
  for (Value index : op.getIndices())
    indices.push_back(*getPublic(op, index, publicShape));
  std::optional<LazyTensor> result =
      gather(layers, share(op.getTensor()), indices, bounds, kMaxCopies);
  if (!result)
    return decline(op, "has indices that are too irregular");
  return std::move(*result);
}

} // namespace weft::packed
