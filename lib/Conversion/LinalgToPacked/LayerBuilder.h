// Builds packed operations as late as it can, so that one layer takes in the
// work around it: the padding before a convolution, and the batch norm after
// it.

#ifndef WEFT_LIB_CONVERSION_LINALGTOPACKED_LAYERBUILDER_H
#define WEFT_LIB_CONVERSION_LINALGTOPACKED_LAYERBUILDER_H

#include "Composition.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "weft/contract/Formula.h"

#include <map>

namespace weft::packed {

/// A tensor that may not be computed yet. It is the sum of some linear layers
/// and a bias, or else a function of each element of `base`.
struct LazyTensor {
  struct Term {
    Value source;
    ShapedContraction layer;
    Location loc;
  };

  /// The tensor that `value` holds.
  static LazyTensor of(Value value);
  static LazyTensor getPublic(ArrayRef<int64_t> shape, CompactTensor elements) {
    return {llvm::to_vector(shape), {}, std::move(elements)};
  }
  static LazyTensor getSplat(ArrayRef<int64_t> shape, double value) {
    return getPublic(shape, CompactTensor::getSplat(shape.size(), value));
  }

  bool isPublic() const { return terms.empty() && !base; }
  /// Whether it only copies and scales elements, as a slice, a concatenation or
  /// a batch norm does. A view can be read many times at no cost.
  bool isView() const;
  /// Whether it is a function of each element of one tensor, and the same
  /// function for all.
  bool isFunction() const;
  /// If it is `source` times a public tensor, that tensor.
  std::optional<CompactTensor> getMultipleOf(Value source) const;

  SmallVector<int64_t> shape;
  SmallVector<Term, 1> terms;
  CompactTensor bias;
  /// If `base` is not null, there are no terms and no bias.
  Value base{};
  rt::Formula function{};
  /// Where `function` was last added to.
  std::optional<Location> functionLoc{};
};

/// A method that takes a tensor by reference may compute it, or a part of it.
/// The tensor keeps its value, and later users share the work.
class LayerBuilder {
public:
  explicit LayerBuilder(ImplicitLocOpBuilder &builder) : builder(builder) {}

  MLIRContext *getContext() const { return builder.getContext(); }

  /// Builds the operations that compute the secret `x`, which then becomes a
  /// view of their result.
  Value compute(LazyTensor &x);

  /// The tensor of this shape that `contraction` makes of `x`.
  LazyTensor contract(LazyTensor &x, Contraction contraction,
                      ArrayRef<int64_t> shape);
  /// The tensor whose element at each point d of `shape` is that of `x` at
  /// `map`(d). The map must be linear.
  LazyTensor read(LazyTensor &x, AffineMap map, ArrayRef<int64_t> shape);
  /// The tensor of this shape to whose element at `map`(d) each element d of
  /// `x` is added.
  LazyTensor accumulate(LazyTensor &x, AffineMap map, ArrayRef<int64_t> shape);
  /// Makes `x` a view with no bias. A convolution can then read it through any
  /// padding, where a bias would differ from pixel to pixel.
  void makeUnbiasedView(LazyTensor &x);

  /// Like `contract`, for weights that hold steps. Those cannot be multiplied
  /// by other weights, so this builds the layer at once. None unless the
  /// contraction `hasDistinctEntries`.
  std::optional<LazyTensor> contractWithPublicSteps(LazyTensor &x,
                                                    Contraction contraction,
                                                    ArrayRef<int64_t> shape);
  /// `x` plus a tensor that holds steps.
  LazyTensor addPublicSteps(LazyTensor x, const CompactTensor &addend);

  LazyTensor add(LazyTensor x, LazyTensor y);
  LazyTensor subtract(LazyTensor x, LazyTensor y);
  LazyTensor multiply(LazyTensor x, LazyTensor y);
  LazyTensor multiply(LazyTensor x, const CompactTensor &factor);
  LazyTensor multiply(LazyTensor x, double factor);

  /// Applies `formula` to the elements of the operands, of which one at least
  /// is secret. None unless the public ones are splats, and the secret ones are
  /// all functions of one tensor, or are one and the same.
  std::optional<LazyTensor> apply(const rt::Formula &formula,
                                  ArrayRef<LazyTensor *> operands);
  /// `function` of the operands, of which exactly one is secret and the others
  /// are splats.
  LazyTensor apply(rt::Function function, SmallVector<LazyTensor, 2> operands);

private:
  std::optional<LazyTensor> tryFusing(const LazyTensor &x,
                                      const ShapedContraction &next);
  bool factorOut(LazyTensor &x);
  Value computeTerm(const LazyTensor::Term &term, TensorType type);

  ImplicitLocOpBuilder &builder;
  /// The result of each `packed.map`, by its operand and formula.
  std::map<std::pair<void *, std::string>, Value> maps;
};

} // namespace weft::packed

#endif // WEFT_LIB_CONVERSION_LINALGTOPACKED_LAYERBUILDER_H
