#include "weft/Packing/Elements/Arithmetic.h"

#include "Approximation/Fitting/Piecewise.h"
#include "Mixtures.h"
#include "Quotients.h"
#include "mlir/IR/Diagnostics.h"
#include "weft/Interpreter/Scalars.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

namespace weft::packing {

using rt::Function;

/// A function of a polynomial p(x) is approximated as one function of x only if
/// p has at most this degree. Otherwise p is computed first.
constexpr unsigned kMostAbsorbedDegree = 8;
/// A whole power up to this exponent is computed by products. A larger one is
/// approximated.
constexpr double kMostExactPower = 1024;
/// A test is decided only if it is so for this much more than the operand's
/// interval, as a fraction of its magnitude. Nearer than that, the rounding of
/// a narrow type may decide it otherwise.
constexpr double kSlackOfTests = 0x1p-7;

struct Arithmetic::Expression {
  TensorRef argument = nullptr;
  uint32_t step = 0;
  unsigned degree = 0, wantedDegree = 0;
  /// Whether the expression's last operation only scales or shifts by a
  /// constant.
  bool isAffine = false;
};

static std::optional<double> getSplat(const Tensor &x) {
  if (!x[0].isKnown() || !llvm::all_equal(x.elements))
    return std::nullopt;
  return x[0].number;
}

static bool isWholePower(Scalar n) {
  return n.isKnown() && std::abs(n.number) <= kMostExactPower &&
         n.number == std::floor(n.number);
}

/// The tensor that results from an operation on `a` and `b`. It inherits a
/// degree that the user fixed, if no approximation has used that degree yet.
static TensorRef makeResult(Scalars elements, const Tensor &a,
                            const Tensor &b) {
  return makeTensor(
      {.elements = std::move(elements),
       .wantedDegree = std::max(a.getPendingDegree(), b.getPendingDegree())});
}

static size_t getBroadcastSize(ArrayRef<TensorRef> tensors) {
  size_t size = 1;
  for (const TensorRef &tensor : tensors)
    size = std::max(size, tensor->elements.size());
  return size;
}

//===----------------------------------------------------------------------===//
// Sites
//===----------------------------------------------------------------------===//

void Arithmetic::start(Operation *source, ArrayRef<int64_t> resultShape) {
  op = source;
  graph.setLocation(op->getLoc());
  setShape(resultShape);
  made = 0;
}

void Arithmetic::setShape(ArrayRef<int64_t> siteShape) {
  shape = loops;
  shape.append(siteShape.begin(), siteShape.end());
}

void Arithmetic::setLoops(ArrayRef<int64_t> trips) {
  loops.assign(trips.begin(), trips.end());
  if (loops.empty())
    shared.clear();
}

void Arithmetic::addSite(Site site, Scalars &result, uint32_t expression) {
  const Scalars &first = site.operands.front();
  if (llvm::none_of(first, std::mem_fn(&Scalar::isSecret)))
    return;
  uint32_t depth = 0;
  for (const Scalars &operand : site.operands)
    for (Scalar element : operand)
      depth = std::max<uint32_t>(depth, graph.nodes[element.node].depth + 1);

  site.origin = {op, made++};
  uint32_t number = graph.sites.size();
  if (!loops.empty())
    number = shared
                 .try_emplace({site.origin, depth, site.kind, expression,
                               site.degree, site.gap, site.blur, site.range.low,
                               site.range.high, site.basis},
                              number)
                 .first->second;
  bool isNew = number == graph.sites.size();
  size_t offset = isNew ? 0 : graph.sites[number].operands.front().size();
  for (auto [index, element] : llvm::enumerate(first))
    if (element.isSecret())
      result[index] = graph.makeLeaf(number, offset + index, depth);
  if (isNew) {
    site.shape = shape;
    graph.sites.push_back(std::move(site));
    return;
  }
  for (auto [all, more] :
       llvm::zip_equal(graph.sites[number].operands, site.operands))
    llvm::append_range(all, more);
}

/// Replaces the elements that are not secret with zeros.
static Scalars keepSecrets(Scalars elements) {
  for (Scalar &element : elements)
    element = element.isSecret() ? element : Scalar();
  return elements;
}

TensorRef Arithmetic::promise(const TensorRef &x, Range range,
                              Site::Basis basis) {
  Tensor result{.elements = x->elements, .wantedDegree = x->getPendingDegree()};
  Scalars operand = keepSecrets(x->elements);
  // A proof is optional, so it must not bring a mask into a ciphertext.
  for (Scalar &element : operand)
    if (basis == Site::Basis::Proved && graph.getIntervalIfFar(element))
      element = {};
  addSite({.kind = Site::Kind::Promise,
           .loc = op->getLoc(),
           .operands = {std::move(operand)},
           .range = range,
           .basis = basis},
          result.elements);
  return makeTensor(std::move(result));
}

TensorRef Arithmetic::add(const Tensor &lhs, const Tensor &rhs, double sign) {
  Scalars result(std::max(lhs.elements.size(), rhs.elements.size()));
  for (auto [i, element] : llvm::enumerate(result))
    // A value that is compared with itself must be no tie.
    if (sign != -1 || !lhs[i].isSecret() || lhs[i] != rhs[i] ||
        std::isinf(lhs[i].number))
      element = graph.sum({lhs[i], graph.multiply({sign}, rhs[i])});
  std::optional<Interval> range = boundMixtures(graph, result);
  TensorRef sums = makeResult(std::move(result), lhs, rhs);
  return range ? promise(sums, {range->low, range->high}, Site::Basis::Proved)
               : sums;
}

TensorRef Arithmetic::multiply(const Tensor &lhs, const Tensor &rhs) {
  Scalars result(std::max(lhs.elements.size(), rhs.elements.size()));
  Site site{Site::Kind::Product, op->getLoc()};
  for (auto [i, element] : llvm::enumerate(result)) {
    if (!lhs[i].isSecret() || !rhs[i].isSecret()) {
      element = graph.multiply(lhs[i], rhs[i]);
      continue;
    }
    if (site.operands.empty())
      site.operands.assign(2, Scalars(result.size()));
    site.operands[0][i] = lhs[i];
    site.operands[1][i] = rhs[i];
  }
  if (site.operands.empty())
    return makeResult(std::move(result), lhs, rhs);
  std::optional<double> bound = boundQuotients(graph, site.operands);
  Scalars products(result.size());
  addSite(std::move(site), products);
  if (bound)
    products = promise(makeTensor({std::move(products)}), {-*bound, *bound},
                       Site::Basis::Proved)
                   ->elements;
  for (auto [element, product] : llvm::zip_equal(result, products))
    element = product.isSecret() ? product : element;
  return makeResult(std::move(result), lhs, rhs);
}

//===----------------------------------------------------------------------===//
// Functions of several tensors
//===----------------------------------------------------------------------===//

FailureOr<TensorRef> Arithmetic::select(const TensorRef &condition,
                                        const TensorRef &yes,
                                        const TensorRef &no) {
  if (condition->greater == yes && condition->lesser == no)
    return apply(Function::Max, {yes, no});
  if (condition->lesser == yes && condition->greater == no)
    return apply(Function::Min, {yes, no});
  if (!llvm::all_of(condition->elements, std::mem_fn(&Scalar::isKnown))) {
    TensorRef masked = selectMask(condition, yes, no);
    return masked ? masked
                  : add(*no, *multiply(*condition, *add(*yes, *no, -1)));
  }
  if (std::optional<double> always = getSplat(*condition))
    return *always != 0 ? yes : no;
  Scalars result(getBroadcastSize({condition, yes, no}));
  for (auto [i, element] : llvm::enumerate(result))
    element = (*condition)[i].isZero() ? (*no)[i] : (*yes)[i];
  return makeTensor({std::move(result)});
}

/// A power whose exponent differs by element. Whole exponents use repeated
/// squaring, after a reciprocal if they are negative, and others use exp(y
/// log(x)). Each method sees only its own elements, so only those must be
/// non-zero or positive.
TensorRef Arithmetic::power(const TensorRef &base, const TensorRef &exponent) {
  size_t size = getBroadcastSize({base, exponent});
  Scalars factors(size), divisors(size, {1}), others(size, {1});
  std::vector<unsigned> counts(size);
  for (size_t i = 0; i < size; ++i) {
    Scalar n = (*exponent)[i];
    (!isWholePower(n) ? others
     : n.number < 0   ? divisors
                      : factors)[i] = (*base)[i];
    counts[i] = isWholePower(n) ? static_cast<unsigned>(std::abs(n.number)) : 1;
  }
  // If a part is the whole base, reuse the base, so that an expression in it
  // merges with the function into one map.
  auto getPart = [&](const Scalars &part) {
    return part == base->elements ? base : makeResult(part, *base, *exponent);
  };
  TensorRef inverses =
      *apply(Function::Div, {makeNumber(1), getPart(divisors)});
  TensorRef logs = *apply(Function::Log, getPart(others));
  TensorRef rest = *apply(Function::Exp, multiply(*logs, *exponent));
  for (auto [i, factor] : llvm::enumerate(factors))
    if (Scalar n = (*exponent)[i]; !isWholePower(n) || n.number < 0)
      factor = isWholePower(n) ? (*inverses)[i] : (*rest)[i];

  unsigned most = *llvm::max_element(counts);
  TensorRef result = makeNumber(1), square = makeTensor({factors});
  for (unsigned bit = 1; bit <= most; bit *= 2) {
    if (bit > 1) {
      // Zero the elements that need no further square, since it could overflow.
      for (auto [i, factor] : llvm::enumerate(factors))
        factor = counts[i] >= bit ? (*square)[i] : Scalar();
      square = multiply({factors}, {factors});
    }
    for (auto [i, factor] : llvm::enumerate(factors))
      factor = counts[i] & bit ? (*square)[i] : Scalar{1};
    result = multiply(*result, {factors});
  }
  return result;
}

/// Writes a function of several tensors in terms of sums, products, and
/// functions of one tensor.
FailureOr<TensorRef> Arithmetic::expand(Function function,
                                        ArrayRef<TensorRef> operands) {
  const TensorRef &a = operands.front(), &b = operands.back();
  switch (function) {
  case Function::Add:
    return add(*a, *b);
  case Function::Sub:
    return subtract(*a, *b);
  case Function::Mul:
    return multiply(*a, *b);
  case Function::Div: {
    if (llvm::any_of(b->elements, std::mem_fn(&Scalar::isZero)))
      return emitError(op->getLoc(), "this divides by zero");
    FailureOr<TensorRef> inverse = apply(Function::Div, {makeNumber(1), b});
    return failed(inverse) ? inverse : multiply(*a, **inverse);
  }
  case Function::Rem: {
    FailureOr<TensorRef> quotient = apply(Function::Div, operands);
    if (failed(quotient))
      return failure();
    return add(*a, *multiply(*b, **apply(Function::Trunc, *quotient)), -1);
  }
  case Function::Pow:
    return power(a, b);
  case Function::Max:
  case Function::Min:
    return extreme(function, *a, *b);
  case Function::Less:
  case Function::LessEqual:
  case Function::Equal:
    if (TensorRef outcome = compareWithExtrema(function, *a, *b))
      return outcome;
    return apply(function, {add(*a, *b, -1), makeNumber(0)});
  case Function::Select:
    return select(a, operands[1], b);
  default:
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' can take only one secret, and a constant splat";
  }
}

FailureOr<TensorRef> Arithmetic::combine(const rt::Formula &formula,
                                         std::vector<Scalars> groups) {
  // Each round is one element-wise operation on all pairs of all groups.
  llvm::SaveAndRestore ofResult(shape);
  shape.push_back(1);
  for (;;) {
    shape.back() = std::ssize(groups.front()) / 2;
    Scalars lhs, rhs;
    for (Scalars &group : groups) {
      size_t pairs = group.size() / 2;
      llvm::append_range(lhs, ArrayRef(group).take_front(pairs));
      llvm::append_range(rhs, ArrayRef(group).take_back(pairs));
    }
    if (lhs.empty())
      break;
    FailureOr<TensorRef> combined =
        apply(formula, {makeTensor({lhs}), makeTensor({rhs})});
    if (failed(combined))
      return failure();
    size_t next = 0;
    for (Scalars &group : groups) {
      size_t pairs = group.size() / 2;
      for (size_t i = 0; i < pairs; ++i)
        group[i] = (**combined)[next++];
      group.resize(group.size() - pairs);
    }
  }
  Scalars results;
  for (const Scalars &group : groups)
    results.push_back(group.front());
  return makeTensor({std::move(results)});
}

//===----------------------------------------------------------------------===//
// Functions of one tensor
//===----------------------------------------------------------------------===//

static unsigned getDegree(Function function, ArrayRef<unsigned> degrees,
                          const Tensor &last) {
  unsigned a = degrees.front(), b = degrees.back();
  if (a == kNoPolynomial || b == kNoPolynomial)
    return kNoPolynomial;
  if (function == Function::Add || function == Function::Sub)
    return std::max(a, b);
  if (function == Function::Mul || (function == Function::Div && b == 0))
    return a + b;
  return function == Function::Pow && b == 0 && isWholePower(last[0]) &&
                 last[0].number >= 0
             ? a * static_cast<unsigned>(last[0].number)
             : kNoPolynomial;
}

std::optional<Arithmetic::Expression>
Arithmetic::findExpression(Function function, ArrayRef<TensorRef> operands) {
  Expression found;
  SmallVector<uint32_t, 3> steps;
  SmallVector<unsigned, 3> degrees;
  for (const TensorRef &x : operands) {
    degrees.push_back(x->isUniform ? 0 : x->degree);
    if (x->isUniform) {
      steps.push_back(expressions.constant((*x)[0].number));
      continue;
    }
    const TensorRef &argument = x->argument ? x->argument : x;
    if (found.argument && found.argument != argument)
      return std::nullopt;
    found.argument = argument;
    found.wantedDegree = std::max(found.wantedDegree, x->wantedDegree);
    steps.push_back(x->argument ? x->expression : expressions.input(0));
  }
  if (function == Function::Select && operands.front()->isUniform)
    return std::nullopt;
  found.step = expressions.apply(function, steps);
  found.degree = getDegree(function, degrees, *operands.back());
  found.isAffine = llvm::is_contained(
                       {Function::Add, Function::Sub, Function::Mul}, function)
                       ? llvm::is_contained(degrees, 0)
                       : function == Function::Div && degrees.back() == 0;
  return found;
}

/// An element is folded where the function is constant on its interval. So a
/// test that the ranges decide costs nothing. Nor does an element that a mask
/// moves to where exp is 0, which then does not widen the others' range.
Scalars Arithmetic::map(Site site, Scalars elements, uint32_t expression) {
  bool mayJump = approx::mayJump(site.function);
  auto fold = [&](Scalar &x, Interval operand) {
    double slack = operand.isFinite() ? kSlackOfTests * operand.bound() : 0;
    Interval image =
        getIntervals(site.function, operand + Interval{-slack, slack}).back();
    if (image.width() == 0 && image.isFinite())
      x = {image.low + 0.0};
    return !x.isSecret();
  };
  for (Scalar &x : elements) {
    if (!x.isSecret()) {
      x = graph.apply(site.function, x);
    } else if (!mayJump || !fold(x, graph.getInterval(x))) {
      if (std::optional<Interval> far = graph.getIntervalIfFar(x))
        fold(x, *far);
    }
  }
  site.operands = {keepSecrets(elements)};
  addSite(std::move(site), elements, expression);
  return elements;
}

FailureOr<TensorRef> Arithmetic::apply(Function function,
                                       ArrayRef<TensorRef> operands) {
  Tensor result;
  if (llvm::none_of(operands, std::mem_fn(&Tensor::isSecret))) {
    SmallVector<Scalar, 3> scalars(operands.size());
    for (size_t i = 0, size = getBroadcastSize(operands); i < size; ++i) {
      for (auto [scalar, operand] : llvm::zip_equal(scalars, operands))
        scalar = (*operand)[i];
      result.elements.push_back(graph.apply(function, scalars));
    }
    result.isUniform = llvm::all_of(operands, std::mem_fn(&Tensor::isUniform));
    return makeTensor(std::move(result));
  }
  for (auto [side, operand] : llvm::enumerate(operands))
    if (operand->isUniform &&
        isIdentityOfExtreme(function, (*operand)[0].number))
      return operands[1 - side];
  if (TensorRef masked = applyToMasked(function, operands))
    return masked;
  // Exporters write a norm with |x|^2, which needs no polynomial for |x|.
  if (const Tensor &base = *operands.front();
      function == Function::Pow && base.argument && operands[1]->isUniform &&
      std::fmod((*operands[1])[0].number, 2) == 0 &&
      base.expression == expressions.apply(Function::Abs, expressions.input(0)))
    return apply(function, {base.argument, operands[1]});

  std::optional<Expression> found = findExpression(function, operands);
  if (found && found->degree == kNoPolynomial && !found->isAffine) {
    result.elements = map({.kind = Site::Kind::Map,
                           .loc = op->getLoc(),
                           .function = expressions.extract(found->step),
                           .degree = found->wantedDegree},
                          found->argument->elements, found->step);
    if (std::optional<double> decided = getSplat(result))
      return makeNumber(*decided);
  } else {
    FailureOr<TensorRef> expanded = expand(function, operands);
    if (failed(expanded))
      return failure();
    // If the result is just one of the operands, as for a select with a known
    // condition, return it with its own expression.
    if (llvm::is_contained(operands, *expanded))
      return expanded;
    result = **expanded;
  }

  if (found && found->degree != 0 &&
      (found->degree <= kMostAbsorbedDegree ||
       found->degree == kNoPolynomial)) {
    result.argument = found->argument;
    result.expression = found->step;
    result.degree = found->degree;
    result.wantedDegree = found->wantedDegree;
  }
  if (function == Function::Less || function == Function::LessEqual)
    std::tie(result.lesser, result.greater) =
        std::pair(operands[0], operands[1]);
  return makeTensor(std::move(result));
}

FailureOr<TensorRef> Arithmetic::apply(const rt::Formula &formula,
                                       ArrayRef<TensorRef> inputs) {
  SmallVector<TensorRef> values;
  for (auto [function, operands] : formula.steps) {
    SmallVector<TensorRef, 3> arguments;
    for (unsigned i = 0; i < countOperands(function); ++i)
      arguments.push_back(values[operands[i]]);
    FailureOr<TensorRef> value =
        function == Function::Input ? inputs[operands[0]]
        : function == Function::Constant
            ? makeNumber(formula.constants[operands[0]])
            : apply(function, arguments);
    if (failed(value))
      return failure();
    values.push_back(std::move(*value));
  }
  return values.back();
}

} // namespace weft::packing
