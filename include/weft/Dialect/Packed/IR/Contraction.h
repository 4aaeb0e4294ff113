// A `packed.contract` as plain numbers, for the code that builds and lowers it.

#ifndef WEFT_DIALECT_PACKED_IR_CONTRACTION_H
#define WEFT_DIALECT_PACKED_IR_CONTRACTION_H

#include "weft/Dialect/Packed/IR/PackedOps.h"
#include "weft/Support/LoopNests.h"

namespace weft::packed {

/// A public tensor that is stored only along the dimensions in which it varies.
/// The others have size 1, and are broadcast: a bias of 16 channels for a
/// 16x32x32 tensor has the shape 16x1x1.
struct CompactTensor {
  static CompactTensor getSplat(size_t rank, double value) {
    return {SmallVector<int64_t>(rank, 1), {value}};
  }
  /// Drops the dimensions along which the row-major `elements` do not vary. A
  /// single element stands for all.
  static CompactTensor compress(ArrayRef<int64_t> shape,
                                ArrayRef<double> elements);
  /// The value of an `arith.constant` of `f64`, or the steps of a
  /// `ckks.public`. None for any other value.
  static std::optional<CompactTensor> fromConstant(Value value);
  Value createConstant(OpBuilder &builder, Location loc) const;

  /// The element at these indices of the broadcast tensor.
  double operator[](ArrayRef<int64_t> indices) const {
    return elements[getPosition(indices)];
  }
  /// Where in `elements` that element is.
  size_t getPosition(ArrayRef<int64_t> indices) const;
  CompactTensor getReciprocals() const;
  /// The value of every element, if they are known and all equal.
  std::optional<double> getSplat() const;

  /// The tensor whose element at each point d below `bounds` is this one's at
  /// `map`(d). The map must be linear. An element is unspecified where the
  /// map leaves the broadcast tensor.
  CompactTensor reindex(AffineMap map, ArrayRef<int64_t> bounds) const;
  /// The shape of what `reindex` gives, before it is computed.
  SmallVector<int64_t> getReindexedShape(AffineMap map,
                                         ArrayRef<int64_t> bounds) const;
  /// Applies `function` to the elements of two tensors of one rank.
  CompactTensor combine(const CompactTensor &other,
                        function_ref<double(double, double)> function) const;

  SmallVector<int64_t> shape;
  std::vector<double> elements;
  /// Whether the tensor comes from a public argument. Each element is then the
  /// number of a step of the function's `ckks.publics`, which may be moved but
  /// not computed with. Step 0 is zero.
  bool holdsPublicSteps = false;
};

/// The shape that both compact shapes broadcast to.
SmallVector<int64_t> getCommonShape(ArrayRef<int64_t> a, ArrayRef<int64_t> b);

/// result[writes(d)] += weights[d] * input[reads(d)], for each d below
/// `bounds`.
struct Contraction {
  /// The contraction that copies a tensor of this shape.
  static Contraction getIdentity(MLIRContext *context, ArrayRef<int64_t> shape);
  /// What a `packed.contract` or a `packed.convert_layout` computes.
  static Contraction of(Operation *op);

  /// Whether no two points write one element.
  bool isCopy() const;
  /// Whether no two points both read one element and write one element. Each
  /// entry of its matrix is then one weight, and no sum of several.
  bool hasDistinctEntries() const;

  SmallVector<int64_t> bounds;
  AffineMap reads;
  AffineMap writes;
  CompactTensor weights;
};

} // namespace weft::packed

#endif // WEFT_DIALECT_PACKED_IR_CONTRACTION_H
