// A softmax divides by a sum of exponentials. If the scores span a range of w,
// that sum spans a factor of e^w, and soon no polynomial can invert it. So wide
// scores are halved k times first, and their softmax is then squared and
// normalized again, k times (Cho et al., 2024):
//
//   p = softmax(x / 2^k)
//   p = p^2 / sum(p^2)        each of these sums is in [1 / n, 1]

#include "Softmax.h"

#include "Import/Nests.h"
#include "Import/Normalization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Dialect/CKKS/IR/Samples.h"
#include "weft/Interpreter/Scalars.h"
#include "weft/Packing/Elements/ConfigSearch.h"

#include <numbers>
#include <numeric>

namespace weft {

/// The widest ratio between two sums that is inverted at once, in bits. Beyond
/// it, a halving saves more than it costs.
constexpr double kMostBitsOfSum = 12;
constexpr unsigned kMostHalvings = 6;
/// Scores whose middle is further from zero than this are shifted to it.
constexpr double kMostOffset = 16;
/// How many samples are run to find the range of the sums.
constexpr size_t kMostSamples = 64;
/// Intervals are not computed for a function with a larger tensor.
constexpr size_t kMostScores = 1 << 16;

namespace {

/// How to compute one softmax. Any choice gives the same exact result.
struct Method {
  /// For sums of exponentials whose logs lie in `logs`.
  static Method choose(Interval logs) {
    if (logs.low <= -packing::kFar && logs.high > -packing::kFar)
      return {.needsMaximum = true};
    if (!logs.isFinite())
      return {};
    double middle = std::midpoint(logs.low, logs.high);
    double bits = logs.width() * std::numbers::log2e;
    return {
        std::abs(middle) > kMostOffset ? std::round(middle) : 0,
        static_cast<unsigned>(std::clamp<double>(
            std::ceil(std::log2(bits / kMostBitsOfSum)), 0, kMostHalvings))};
  }

  double offset = 0;
  unsigned halvings = 0;
  /// If a mask could hide a whole row, the range of the scores. The sum is then
  /// promised to hold at least one of them.
  std::optional<Interval> maskedScores = {};
  /// Whether a mask does hide a whole row. Only the maximum can then cancel it.
  bool needsMaximum = false;
};

class SoftmaxWriter {
public:
  SoftmaxWriter(const Softmax &softmax, bool isSecret)
      : softmax(softmax), source(softmax.result.getDefiningOp()),
        b(source->getLoc(), source), scores(softmax.scores),
        length(getShape(scores)[softmax.dimension]) {
    // A public softmax is computed in f64, and only its result is rounded. In
    // f32, exp would overflow at 89.
    if (!isSecret)
      scores = convert(scores, b.getF64Type());
  }

  /// Replaces the uses of the source's result. Returns the `exp`.
  Operation *write(const Method &method) {
    Value x = scores;
    if (method.offset != 0)
      x = arith::SubFOp::create(b, x, splat(x, method.offset));
    double factor = std::ldexp(1, method.halvings);
    if (method.halvings != 0)
      x = arith::MulFOp::create(b, x, splat(x, 1 / factor));
    auto exp = math::ExpOp::create(b, x);
    if (getSoftmaxDimension(source))
      readInput(source, exp);

    Value terms = exp, sums = sum(terms), logs = splat(sums, method.offset);
    if (std::optional<Interval> range = method.maskedScores)
      promise(sums,
              {std::exp((range->low - method.offset) / factor),
               length * std::exp((range->high - method.offset) / factor)});
    for (;; factor /= 2) {
      if (softmax.kind != Softmax::Kind::Softmax)
        logs = arith::AddFOp::create(
            b, logs,
            arith::MulFOp::create(b, math::LogOp::create(b, sums),
                                  splat(sums, factor)));
      if (factor == 1)
        break;
      Value shares = divide(terms, sums);
      terms = arith::MulFOp::create(b, shares, shares);
      sums = sum(terms);
      promise(sums, {1.0 / length, 1}, /*isProved=*/true);
    }

    Value result = softmax.kind == Softmax::Kind::Softmax ? divide(terms, sums)
                   : softmax.kind == Softmax::Kind::LogSumExp
                       ? logs
                       : arith::SubFOp::create(b, scores, broadcast(logs));
    if (std::optional<Range> range =
            Range::fromAttr(source->getAttr(kRangeAttr)))
      promise(result, *range);
    result = convert(result, getElementTypeOrSelf(softmax.result));
    Value(softmax.result)
        .replaceAllUsesWith(reshape(b, result, getShape(softmax.result)));
    return exp;
  }

private:
  Value splat(Value like, double number) {
    return createSplat(b, like.getType(), number);
  }

  Value convert(Value x, Type element) {
    auto type = cast<ShapedType>(x.getType());
    if (type.getElementType() == element)
      return x;
    if (type.getElementTypeBitWidth() < element.getIntOrFloatBitWidth())
      return arith::ExtFOp::create(b, type.clone(element), x);
    return arith::TruncFOp::create(b, type.clone(element), x);
  }

  void promise(Value x, Range range, bool isProved = false) {
    NamedAttrList attrs;
    attrs.set(kRangeAttr, range.toAttr(b));
    if (isProved)
      attrs.set(kProvedAttr, b.getUnitAttr());
    x.getDefiningOp()->setDiscardableAttrs(attrs);
  }

  Value sum(Value terms) {
    RankedTensorType type =
        RankedTensorType::Builder(cast<RankedTensorType>(terms.getType()))
            .dropDim(softmax.dimension);
    auto add = [](OpBuilder &inner, Location loc, ValueRange pair) {
      Value total = arith::AddFOp::create(inner, loc, pair[0], pair[1]);
      linalg::YieldOp::create(inner, loc, total);
    };
    Value zeros = arith::ConstantOp::create(b, b.getZeroAttr(type));
    return linalg::ReduceOp::create(
               b, terms, zeros, static_cast<int64_t>(softmax.dimension), add)
        .getResult(0);
  }

  Value broadcast(Value rows) {
    return linalg::BroadcastOp::create(b, rows, scores,
                                       static_cast<int64_t>(softmax.dimension))
        ->getResult(0);
  }

  Value divide(Value terms, Value sums) {
    Value inverses = arith::DivFOp::create(b, splat(sums, 1), sums);
    Value shares = arith::MulFOp::create(b, terms, broadcast(inverses));
    promise(shares, {0, 1}, /*isProved=*/true);
    return shares;
  }

  Softmax softmax;
  Operation *source;
  ImplicitLocOpBuilder b;
  Value scores;
  int64_t length;
};

} // namespace

/// Writes each softmax by its method. Returns the `exp` of each.
static SmallVector<Operation *> rewrite(func::FuncOp function,
                                        ArrayRef<Softmax> softmaxes,
                                        ArrayRef<Method> methods) {
  Dependence secrets = findSecrets(function);
  SmallVector<Operation *> exps(softmaxes.size());
  // Backwards, since the scores of one may be the result of an earlier one.
  for (size_t i : llvm::reverse(llvm::seq(softmaxes.size())))
    if (!methods[i].needsMaximum ||
        getSoftmaxDimension(softmaxes[i].result.getDefiningOp()))
      exps[i] =
          SoftmaxWriter(softmaxes[i], secrets.contains(softmaxes[i].scores))
              .write(methods[i]);
  for (const Softmax &softmax : softmaxes)
    if (Operation *op = softmax.result.getDefiningOp(); getSoftmaxDimension(op))
      op->erase();
  return exps;
}

static SmallVector<Method> chooseBySamples(func::FuncOp function,
                                           ArrayRef<Softmax> softmaxes) {
  auto samples =
      ckks::Samples::load(function, ckks::Ports::get(function)->inputs);
  SmallVector<Interval> logs(softmaxes.size(), Interval::getEmpty());
  auto observe = [&](Value value, const ClearValue &scores) {
    for (auto [softmax, range] : llvm::zip_equal(softmaxes, logs))
      if (softmax.scores == value)
        for (double log : getLogSumExps(softmax, scores.floats))
          range = range.hull({log, log});
  };
  ScopedDiagnosticHandler silence(function.getContext(), [](Diagnostic &) {});
  ClearFunction clear(function);
  for (size_t i = 0; i < std::min(samples.size(), kMostSamples); ++i) {
    SmallVector<Slots> inputs = samples[i];
    for (auto [argument, input] :
         llvm::zip_equal(function.getArguments(), inputs))
      observe(argument, {input, {}});
    if (failed(clear.run(inputs, observe)))
      break;
  }
  return llvm::map_to_vector(logs, Method::choose);
}

static SmallVector<Method> chooseByIntervals(func::FuncOp function,
                                             ArrayRef<Softmax> softmaxes) {
  SmallVector<Method> methods(softmaxes.size());
  if (llvm::any_of(softmaxes, [](const Softmax &softmax) {
        return getSize(softmax.scores) > kMostScores;
      }))
    return methods;
  IRMapping mapping;
  OwningOpRef<func::FuncOp> copy = function.clone(mapping);
  auto copies = llvm::map_to_vector(softmaxes, [&](Softmax softmax) {
    softmax.scores = mapping.lookup(softmax.scores);
    softmax.result = mapping.lookup(softmax.result);
    return softmax;
  });
  SmallVector<Operation *> exps = rewrite(*copy, copies, methods);
  eraseUnusedOps(*copy);
  auto [ranges, isPacked] = packing::findOperandRanges(*copy, exps);
  for (auto [method, exp] : llvm::zip_equal(methods, exps)) {
    auto [scores, hasVaryingMask] = ranges.at(exp);
    method = Method::choose(scores);
    if (hasVaryingMask && scores.isFinite())
      method.maskedScores = scores;
    // With a row that is always hidden, the trial divides by zero.
    method.needsMaximum = !isPacked && !hasVaryingMask;
  }
  return methods;
}

void expandSoftmaxes(func::FuncOp function) {
  Dependence secrets = findSecrets(function);
  SmallVector<Softmax> softmaxes = findSoftmaxes(function, secrets);
  if (softmaxes.empty())
    return;
  SmallVector<Method> methods = function->hasAttr(ckks::Samples::kAttrName)
                                    ? chooseBySamples(function, softmaxes)
                                    : chooseByIntervals(function, softmaxes);
  // A domain or a degree describes the exponential of the scores as they are.
  for (auto [method, softmax] : llvm::zip_equal(methods, softmaxes))
    if (Operation *op = softmax.result.getDefiningOp();
        !secrets.contains(softmax.scores) || op->hasAttr(kDomainLowerAttr) ||
        op->hasAttr(kDegreeAttr))
      method = {};
  rewrite(function, softmaxes, methods);
  eraseUnusedOps(function);
}

} // namespace weft
