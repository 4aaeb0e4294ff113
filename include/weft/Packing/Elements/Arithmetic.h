// Element-wise arithmetic on symbolic tensors, whose elements are `Scalar`s.

#ifndef WEFT_PACKING_ELEMENTS_ARITHMETIC_H
#define WEFT_PACKING_ELEMENTS_ARITHMETIC_H

#include "mlir/IR/Operation.h"
#include "weft/Packing/Elements/Graph.h"

#include <map>
#include <memory>

namespace weft::packing {

/// The value of `Tensor::degree` for an expression that is not a polynomial.
constexpr unsigned kNoPolynomial = UINT_MAX;

struct Tensor;
using TensorRef = std::shared_ptr<const Tensor>;

struct Tensor {
  /// The elements in row-major order. A single element is broadcast to any
  /// size.
  Scalars elements;
  /// Whether all elements are the same compile-time number, in every iteration
  /// of any loop.
  bool isUniform = false;

  /// If this tensor is an element-wise expression of one other tensor, such as
  /// x * tanh(x): that other tensor, the expression's step in
  /// `Arithmetic::expressions`, and its degree as a polynomial.
  TensorRef argument = nullptr;
  uint32_t expression = 0;
  unsigned degree = 1;
  /// The degree that the user fixed for approximating this tensor, or 0.
  unsigned wantedDegree = 0;
  /// If this tensor is a comparison `lesser < greater` (or `<=`), its two
  /// sides.
  TensorRef lesser = nullptr, greater = nullptr;

  Scalar operator[](size_t i) const {
    return elements[elements.size() == 1 ? 0 : i];
  }
  bool isApproximated() const { return degree == kNoPolynomial; }
  /// The degree that the user fixed, if no approximation has used it yet.
  unsigned getPendingDegree() const {
    return isApproximated() ? 0 : wantedDegree;
  }
  bool isSecret() const {
    return llvm::any_of(elements, std::mem_fn(&Scalar::isSecret));
  }
};

inline TensorRef makeTensor(Tensor tensor) {
  return std::make_shared<Tensor>(std::move(tensor));
}

inline TensorRef makeNumber(double number) {
  return makeTensor({{{number}}, /*isUniform=*/true});
}

/// Applies element-wise functions to symbolic tensors. Linear work only builds
/// sums in the graph, and all other work on secrets adds a site. A
/// non-polynomial expression of one tensor, such as x / (1 + exp(-x)), becomes
/// a single site however many operations it was written in.
class Arithmetic {
public:
  explicit Arithmetic(Graph &graph) : graph(graph) {}

  /// Sets the source operation that the following work belongs to, and the
  /// shape of its results.
  void start(Operation *source, ArrayRef<int64_t> resultShape);
  /// Sets the trip counts of the enclosing loops that are being unrolled. What
  /// one operation does in all their iterations shares a site, unless the
  /// iterations depend on each other.
  void setLoops(ArrayRef<int64_t> trips);

  /// Applies a formula, or one function, element by element. Fails with a
  /// diagnostic.
  FailureOr<TensorRef> apply(const rt::Formula &formula,
                             ArrayRef<TensorRef> inputs);
  FailureOr<TensorRef> apply(rt::Function function,
                             ArrayRef<TensorRef> operands);
  TensorRef promise(const TensorRef &x, Range range,
                    Site::Basis basis = Site::Basis::Stated);
  /// Applies `site`, a map without its operand, to `elements`.
  Scalars map(Site site, Scalars elements, uint32_t expression = 0);
  /// Combines the elements of each group, none of which is empty, as a balanced
  /// tree.
  FailureOr<TensorRef> combine(const rt::Formula &formula,
                               std::vector<Scalars> groups);
  /// Sets the shape of the sites that the current operation makes next.
  void setShape(ArrayRef<int64_t> siteShape);

  Graph &graph;

private:
  struct Expression;

  std::optional<Expression> findExpression(rt::Function function,
                                           ArrayRef<TensorRef> operands);
  FailureOr<TensorRef> expand(rt::Function function,
                              ArrayRef<TensorRef> operands);
  FailureOr<TensorRef> select(const TensorRef &condition, const TensorRef &yes,
                              const TensorRef &no);
  TensorRef power(const TensorRef &base, const TensorRef &exponent);
  TensorRef add(const Tensor &lhs, const Tensor &rhs, double sign = 1);
  TensorRef multiply(const Tensor &lhs, const Tensor &rhs);

  // Defined in Extrema.cpp.
  TensorRef extreme(rt::Function function, const Tensor &a, const Tensor &b);
  /// `lhs - rhs`, which keeps its sign if one is a maximum that the other is
  /// part of.
  TensorRef subtract(const Tensor &lhs, const Tensor &rhs);
  /// A comparison of such a maximum with its own elements. Null for any other.
  TensorRef compareWithExtrema(rt::Function function, const Tensor &lhs,
                               const Tensor &rhs);

  // Defined in Masks.cpp. Each gives null if its operands have no mask.
  TensorRef selectMask(const TensorRef &condition, const TensorRef &yes,
                       const TensorRef &no);
  TensorRef applyToMasked(rt::Function function, ArrayRef<TensorRef> operands);

  /// Adds `site` to the graph, or appends it to the site of an earlier
  /// iteration. Wherever its operands are secret, `result` gets the site's
  /// element.
  void addSite(Site site, Scalars &result, uint32_t expression = 0);

  FormulaBuilder expressions;

  Operation *op = nullptr;
  SmallVector<int64_t> shape, loops;
  /// How many sites `op` has made since `start`.
  unsigned made = 0;
  /// The sites that loop iterations share. The key is a site's origin and
  /// depth, and then the fields that say what it computes.
  std::map<std::tuple<decltype(Site::origin), uint32_t, Site::Kind, uint32_t,
                      unsigned, double, std::optional<ckks::Blur>, double,
                      double, Site::Basis>,
           uint32_t>
      shared;
};

} // namespace weft::packing

#endif // WEFT_PACKING_ELEMENTS_ARITHMETIC_H
