#include "LayerBuilder.h"

#include "weft/Support/FormulaBuilder.h"
#include "weft/Support/FormulaText.h"

namespace weft::packed {

using Term = LazyTensor::Term;

/// Dividing by factors that differ by this ratio can cost its log2 in bits of
/// precision.
constexpr double kMaxFactorRatio = 32;

LazyTensor LazyTensor::of(Value value) {
  ArrayRef<int64_t> shape = getTensorType(value).getShape();
  LazyTensor x = getSplat(shape, 0);
  x.terms.push_back({value,
                     ShapedContraction::getIdentity(value.getContext(), shape),
                     value.getLoc()});
  return x;
}

static double countPoints(const LazyTensor &x) {
  double points = 0;
  for (const Term &term : x.terms)
    points += term.layer.countPoints();
  return points;
}

static bool onlyCopies(const LazyTensor &x) {
  return llvm::all_of(x.terms,
                      [](const Term &term) { return term.layer.isCopy(); });
}

/// If `term` only scales its source, the factor of each element.
static std::optional<CompactTensor> getFactors(const Term &term) {
  const ShapedContraction &layer = term.layer;
  if (!layer.isScaling())
    return std::nullopt;
  return layer.apply(CompactTensor::getSplat(layer.inputShape.size(), 1));
}

bool LazyTensor::isView() const {
  return !base && countPoints(*this) <= llvm::product_of(shape, 1.0) &&
         onlyCopies(*this);
}

bool LazyTensor::isFunction() const {
  return base || (terms.size() == 1 && terms.front().layer.isScaling() &&
                  terms.front().layer.weights.getSplat() && bias.getSplat());
}

std::optional<CompactTensor> LazyTensor::getMultipleOf(Value source) const {
  if (base || bias.getSplat() != 0.0)
    return std::nullopt;
  if (terms.empty())
    return bias;
  return terms.size() == 1 && terms.front().source == source
             ? getFactors(terms.front())
             : std::nullopt;
}

Value LayerBuilder::computeTerm(const Term &term, TensorType type) {
  const ShapedContraction &layer = term.layer;
  if (layer.isScaling() && layer.weights.getSplat() == 1.0)
    return term.source;
  return ContractOp::create(builder, term.loc, type, term.source,
                            layer.weights.createConstant(builder, term.loc),
                            builder.getDenseI64ArrayAttr(layer.bounds),
                            AffineMapAttr::get(layer.reads),
                            AffineMapAttr::get(layer.writes));
}

Value LayerBuilder::compute(LazyTensor &x) {
  auto type = TensorType::get(getContext(), x.shape, LayoutAttr());
  Value result;
  if (x.base) {
    std::string formula = printFormula(x.function);
    Value &mapped = maps[{x.base.getAsOpaquePointer(), formula}];
    if (!mapped)
      mapped = MapOp::create(builder, *x.functionLoc, type, x.base, formula);
    result = mapped;
  } else {
    for (const Term &term : x.terms) {
      Value addend = computeTerm(term, type);
      result = result ? AddOp::create(builder, term.loc, type, result, addend)
                      : addend;
    }
    Location loc = x.terms.back().loc;
    if (x.bias.getSplat() != 0.0)
      result = AddPlainOp::create(builder, loc, type, result,
                                  x.bias.createConstant(builder, loc));
  }
  x = LazyTensor::of(result);
  return result;
}

/// `next` of `x`, with no layer between them. None if that is not possible, or
/// takes more multiply-adds, as a convolution of each term of a sum would.
std::optional<LazyTensor>
LayerBuilder::tryFusing(const LazyTensor &x, const ShapedContraction &next) {
  std::optional<CompactTensor> bias = next.apply(x.bias);
  if (!bias)
    return std::nullopt;
  LazyTensor result = LazyTensor::getPublic(next.outputShape, std::move(*bias));
  for (const Term &term : x.terms) {
    std::optional<ShapedContraction> fused = term.layer.fuseWith(next);
    if (!fused)
      return std::nullopt;
    if (fused->countPoints() != 0)
      result.terms.push_back({term.source, std::move(*fused),
                              next.isScaling() || !term.layer.isCopy()
                                  ? term.loc
                                  : builder.getLoc()});
  }
  double maxPoints = next.countPoints();
  if (next.isScaling() || !onlyCopies(x))
    maxPoints = std::max(maxPoints, countPoints(x));
  if (result.isPublic() != x.isPublic() || countPoints(result) > maxPoints)
    return std::nullopt;
  return result;
}

/// Computes f a + g b + c as f (a + g / f b + c / f), where `a` is the latest
/// source, and leaves the product with f to the next layer. Then `a` loses no
/// level to a batch norm before a convolution, or to a PReLU's slopes.
bool LayerBuilder::factorOut(LazyTensor &x) {
  if (x.isPublic() || !llvm::all_of(x.terms, [](const Term &term) {
        return term.layer.isScaling();
      }))
    return false;
  Term *latest = llvm::max_element(x.terms, [](const Term &a, const Term &b) {
    Operation *first = a.source.getDefiningOp();
    Operation *second = b.source.getDefiningOp();
    return second && (!first || first->isBeforeInBlock(second));
  });
  std::optional<CompactTensor> factors = getFactors(*latest);
  if (!factors)
    return false;
  auto [least, greatest] = std::ranges::minmax(
      factors->elements, {}, [](double f) { return std::abs(f); });
  if (std::abs(least) * kMaxFactorRatio <= std::abs(greatest))
    return false;

  LazyTensor sum = LazyTensor::of(latest->source);
  x.terms.erase(latest);
  sum = add(std::move(sum), multiply(std::move(x), factors->getReciprocals()));
  compute(sum);
  x = multiply(std::move(sum), *factors);
  return true;
}

LazyTensor LayerBuilder::contract(LazyTensor &x, Contraction contraction,
                                  ArrayRef<int64_t> shape) {
  ShapedContraction next{std::move(contraction), x.shape,
                         llvm::to_vector(shape)};
  if (x.base)
    compute(x);
  std::optional<LazyTensor> result = tryFusing(x, next);
  if (!result && !next.isScaling() && factorOut(x))
    result = tryFusing(x, next);
  if (result)
    return std::move(*result);
  Value source = compute(x);
  if (std::optional<LazyTensor> direct = tryFusing(x, next))
    return std::move(*direct);
  // The contraction may read only zeros, but its result is still a secret.
  LazyTensor plain = LazyTensor::getSplat(next.outputShape, 0);
  plain.terms.push_back({source, std::move(next), builder.getLoc()});
  return plain;
}

std::optional<LazyTensor>
LayerBuilder::contractWithPublicSteps(LazyTensor &x, Contraction contraction,
                                      ArrayRef<int64_t> shape) {
  if (!contraction.hasDistinctEntries())
    return std::nullopt;
  ShapedContraction layer{std::move(contraction), x.shape,
                          llvm::to_vector(shape)};
  // Padding or a reshape has weights of 1, which leave the steps as they are.
  std::optional<LazyTensor> result;
  if (x.isView() && x.bias.getSplat() == 0.0 &&
      llvm::all_of(x.terms, [](const Term &term) {
        return term.layer.weights.getSplat() == 1.0;
      }))
    result = tryFusing(x, layer);
  if (!result || !llvm::all_of(result->terms, [](const Term &term) {
        return term.layer.hasDistinctEntries();
      })) {
    result = LazyTensor::getSplat(shape, 0);
    result->terms.push_back({compute(x), std::move(layer), builder.getLoc()});
  }
  for (Term &term : result->terms)
    term.layer.weights.holdsPublicSteps = true;
  compute(*result);
  return result;
}

LazyTensor LayerBuilder::addPublicSteps(LazyTensor x,
                                        const CompactTensor &addend) {
  Value input = compute(x);
  return LazyTensor::of(
      AddPlainOp::create(builder, input.getType(), input,
                         addend.createConstant(builder, builder.getLoc())));
}

LazyTensor LayerBuilder::read(LazyTensor &x, AffineMap map,
                              ArrayRef<int64_t> shape) {
  auto copy = Contraction::getIdentity(getContext(), shape);
  copy.reads = map;
  return contract(x, std::move(copy), shape);
}

LazyTensor LayerBuilder::accumulate(LazyTensor &x, AffineMap map,
                                    ArrayRef<int64_t> shape) {
  auto sum = Contraction::getIdentity(getContext(), x.shape);
  sum.writes = map;
  return contract(x, std::move(sum), shape);
}

void LayerBuilder::makeUnbiasedView(LazyTensor &x) {
  if ((!x.isView() || x.bias.getSplat() != 0.0) && (x.base || !factorOut(x)))
    compute(x);
}

LazyTensor LayerBuilder::add(LazyTensor x, LazyTensor y) {
  for (LazyTensor *each : {&x, &y})
    if (each->base)
      compute(*each);
  for (Term &term : y.terms) {
    ShapedContraction &layer = term.layer;
    // Terms that move the same elements become one, unless its weights would
    // be more.
    Term *like = llvm::find_if(x.terms, [&](const Term &other) {
      return other.source == term.source && other.layer.reads == layer.reads &&
             other.layer.writes == layer.writes &&
             other.layer.bounds == layer.bounds &&
             llvm::is_contained(
                 {layer.weights.shape, other.layer.weights.shape},
                 getCommonShape(layer.weights.shape,
                                other.layer.weights.shape));
    });
    if (like == x.terms.end())
      x.terms.push_back(std::move(term));
    else
      like->layer.weights =
          like->layer.weights.combine(layer.weights, std::plus());
  }
  x.bias = x.bias.combine(y.bias, std::plus());
  return x;
}

LazyTensor LayerBuilder::subtract(LazyTensor x, LazyTensor y) {
  return add(std::move(x), multiply(std::move(y), -1));
}

LazyTensor LayerBuilder::multiply(LazyTensor x, LazyTensor y) {
  if (x.isPublic())
    std::swap(x, y);
  if (y.isPublic())
    return multiply(std::move(x), y.bias);
  Value lhs = compute(x);
  Value rhs = compute(y);
  return LazyTensor::of(MulOp::create(builder, lhs.getType(), lhs, rhs));
}

LazyTensor LayerBuilder::multiply(LazyTensor x, const CompactTensor &factor) {
  if (x.isPublic())
    return LazyTensor::getPublic(x.shape,
                                 x.bias.combine(factor, std::multiplies()));
  auto scaling = Contraction::getIdentity(getContext(), x.shape);
  scaling.weights = factor;
  return contract(x, std::move(scaling), SmallVector<int64_t>(x.shape));
}

LazyTensor LayerBuilder::multiply(LazyTensor x, double factor) {
  CompactTensor splat = CompactTensor::getSplat(x.shape.size(), factor);
  return multiply(std::move(x), splat);
}

/// Adds the function that `x` is to `formulas`. Returns the tensor that it is a
/// function of, and the function's step.
static std::pair<Value, uint32_t> addFunction(const LazyTensor &x,
                                              FormulaBuilder &formulas) {
  uint32_t step = formulas.input(0);
  if (x.base)
    return {x.base, formulas.call(x.function, step)};
  if (double factor = *x.terms.front().layer.weights.getSplat(); factor != 1)
    step = formulas.apply(rt::Function::Mul, {step, formulas.constant(factor)});
  if (double bias = *x.bias.getSplat(); bias != 0)
    step = formulas.apply(rt::Function::Add, {step, formulas.constant(bias)});
  return {x.terms.front().source, step};
}

std::optional<LazyTensor> LayerBuilder::apply(const rt::Formula &formula,
                                              ArrayRef<LazyTensor *> operands) {
  llvm::SmallSetVector<LazyTensor *, 2> secrets;
  for (LazyTensor *operand : operands) {
    if (!operand->isPublic())
      secrets.insert(operand);
    else if (!operand->bias.getSplat())
      return std::nullopt;
  }
  if (secrets.size() == 1 && !secrets.front()->isFunction())
    compute(*secrets.front());

  FormulaBuilder formulas;
  Value base;
  SmallVector<uint32_t> steps;
  for (const LazyTensor *operand : operands) {
    if (operand->isPublic()) {
      steps.push_back(formulas.constant(*operand->bias.getSplat()));
      continue;
    }
    if (!operand->isFunction())
      return std::nullopt;
    auto [source, step] = addFunction(*operand, formulas);
    if (base && base != source)
      return std::nullopt;
    base = source;
    steps.push_back(step);
  }
  return LazyTensor{.shape = secrets.front()->shape,
                    .terms = {},
                    .bias = {},
                    .base = base,
                    .function = formulas.extract(formulas.call(formula, steps)),
                    .functionLoc = builder.getLoc()};
}

LazyTensor LayerBuilder::apply(rt::Function function,
                               SmallVector<LazyTensor, 2> operands) {
  FormulaBuilder formulas;
  SmallVector<uint32_t> inputs;
  for (uint32_t index = 0; index < operands.size(); ++index)
    inputs.push_back(formulas.input(index));
  return *apply(formulas.extract(formulas.apply(function, inputs)),
                llvm::to_vector(llvm::make_pointer_range(operands)));
}

} // namespace weft::packed
