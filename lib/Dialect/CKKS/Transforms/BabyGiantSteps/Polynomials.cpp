#include "Polynomials.h"

#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/Params/Chebyshev.h"

#include <map>
#include <numeric>

namespace weft::ckks {

namespace {
/// Builds the Paterson-Stockmeyer evaluation of one `ckks.polynomial`.
class PolynomialBuilder : public ImplicitLocOpBuilder {
public:
  PolynomialBuilder(PolynomialOp op, const OpBuilder &at)
      : ImplicitLocOpBuilder(op.getLoc(), at), type(op.getType()) {
    Range interval = *Range::fromAttr(op.getInterval());
    Value centred = addConstant(promise(op.getInput(), interval),
                                -std::midpoint(interval.low, interval.high));
    powers[{1, 0}] = multiplyBy(centred, 2 / (interval.high - interval.low));
  }

  /// The tree's value, as a sum of products whose factors are all `depth`
  /// levels below the input. So they share one relinearization and one rescale,
  /// and have as few limbs as they can.
  Value evaluate(const ChebyshevTree &tree, unsigned depth) {
    if (tree.split == 0)
      return addTerms(nullptr, tree.coefficients, depth);
    Value product = tree.high->isConstant()
                        ? multiplyBy(getPower(tree.split, depth),
                                     tree.high->coefficients[0])
                        : build<MulOp>(getPower(tree.split),
                                       evaluate(*tree.high, depth - 1));
    return tree.low->split == 0
               ? addTerms(product, tree.low->coefficients, depth)
               : build<AddOp>(product, evaluate(*tree.low, depth));
  }

private:
  template <class Op, class... Args> Value build(Args... args) {
    return createOrFold<Op>(type, args...);
  }
  Value getSplat(double value) {
    return createSplatConstant(*this, getLoc(), type.getSlots(), value);
  }
  Value addConstant(Value x, double addend) {
    return build<AddPlainOp>(x, getSplat(addend));
  }
  Value multiplyBy(Value x, double factor) {
    return build<MulPlainOp>(x, getSplat(factor));
  }
  Value promise(Value x, Range range) {
    return build<PromiseOp>(x, type.getSlots(), range.toAttr(*this),
                            /*real=*/true);
  }

  /// Adds each `coefficients[k]` T_k to `sum`, which may be null. The T_k are
  /// first brought to `depth`, which all leaves of the tree share.
  Value addTerms(Value sum, ArrayRef<double> coefficients, unsigned depth) {
    for (unsigned k = 1; k < coefficients.size(); ++k)
      if (coefficients[k] != 0) {
        Value term = multiplyBy(getPower(k, depth), coefficients[k]);
        sum = sum ? build<AddOp>(sum, term) : term;
      }
    return addConstant(sum ? sum : build<ZeroOp>(), coefficients[0]);
  }

  Value getPower(unsigned k) { return getPower(k, llvm::Log2_32_Ceil(k)); }

  /// The Chebyshev polynomial T_k of the input, `depth` levels below the input.
  Value getPower(unsigned k, unsigned depth) {
    if (auto found = powers.find({k, depth}); found != powers.end())
      return found->second;
    if (depth > llvm::Log2_32_Ceil(k))
      return powers[{k, depth}] = build<DropLevelOp>(getPower(k, depth - 1));

    auto [a, b] = splitChebyshevPower(k);
    Value lhs = getPower(a);
    Value twice = multiplyBy(build<MulOp>(lhs, getPower(b)), 2);
    Value power =
        a == b ? addConstant(twice, -1) : build<SubOp>(twice, getPower(a - b));
    // T_k stays within [-1, 1], but interval analysis needs a promise to know
    // it.
    return powers[{k, depth}] = build<RescaleOp>(promise(power, Range()));
  }

  CiphertextType type;
  std::map<std::pair<unsigned, unsigned>, Value> powers;
};
} // namespace

LogicalResult
ExpandPolynomial::matchAndRewrite(PolynomialOp op,
                                  PatternRewriter &rewriter) const {
  ChebyshevTree tree(op.getCoefficients());
  rewriter.replaceOp(
      op, PolynomialBuilder(op, rewriter)
              .evaluate(tree, llvm::Log2_32(std::max(tree.split, 1U))));
  return success();
}

} // namespace weft::ckks
