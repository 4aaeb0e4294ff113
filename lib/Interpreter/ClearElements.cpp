#include "ClearElements.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Interpreter/Indexing.h"
#include "weft/Interpreter/Scalars.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

namespace weft {

static bool appliesAffineMap(Operation *op) {
  return isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
      op);
}

bool actsOnElements(Operation *op) {
  return appliesAffineMap(op) || isSign(op) || isExactCast(op) ||
         isa_and_present<arith::ArithDialect, complex::ComplexDialect,
                         math::MathDialect>(op->getDialect());
}

Rounder::Rounder(Operation *op, uint64_t &overflows)
    : type(getElementTypeOrSelf(op->getResult(0))), mode(getRoundingMode(op)),
      isNearestF32(type.isF32() &&
                   mode == llvm::RoundingMode::NearestTiesToEven),
      overflows(overflows) {}

Complex Rounder::roundAndCount(Complex number) const {
  Complex rounded = roundToType(type, number, mode);
  overflows += std::isinf(rounded.real()) && !std::isinf(number.real());
  return rounded;
}

/// How many elements go through each step of a formula at once: few enough for
/// all the steps' values to stay in the L1 cache.
constexpr size_t kStrip = 256;

namespace {
/// Computes one element-wise operation. `point` is the next element to compute.
class Evaluator {
public:
  Evaluator(Operation *op, const ClearValues &values) : op(op) {
    for (Value operand : op->getOperands()) {
      operands.push_back(&values.at(operand));
      size = std::max(size, operands.back()->size());
    }
  }

  FailureOr<ClearValue> run();

private:
  size_t getPosition(unsigned operand) const {
    return operands[operand]->size() == 1 ? 0 : point;
  }
  Complex getFloat(unsigned operand) const {
    return operands[operand]->floats[getPosition(operand)];
  }
  int64_t getInteger(unsigned operand) const {
    return operands[operand]->integers[getPosition(operand)];
  }
  APInt getBits(unsigned operand) const {
    return {getWidth(op->getOperand(operand)),
            static_cast<uint64_t>(getInteger(operand)), /*isSigned=*/true};
  }

  void readStrip(unsigned operand, MutableArrayRef<double> strip) const;
  void applyFormula(const rt::Formula &formula);
  void compareFloats(arith::CmpFPredicate predicate);
  std::optional<Complex> computeFloat() const;
  std::optional<int64_t> computeInteger() const;
  std::optional<int64_t> applyAffineMap() const;
  LogicalResult fold();

  Operation *op;
  SmallVector<const ClearValue *, 3> operands;
  size_t size = 1;
  size_t point = 0;
  ClearValue result;
};
} // namespace

/// Fills `strip` with the elements of an operand from `point` on, as the inputs
/// of a formula.
void Evaluator::readStrip(unsigned operand,
                          MutableArrayRef<double> strip) const {
  const ClearValue &value = *operands[operand];
  size_t first = getPosition(operand);
  size_t stride = value.size() == 1 ? 0 : 1;
  if (!value.floats.empty()) {
    for (size_t i = 0; i < strip.size(); ++i)
      strip[i] = value.floats[first + i * stride].real();
    return;
  }
  int64_t mask = getWidth(op->getOperand(operand)) == 1 ? 1 : -1;
  for (size_t i = 0; i < strip.size(); ++i)
    strip[i] = static_cast<double>(value.integers[first + i * stride] & mask);
}

void Evaluator::applyFormula(const rt::Formula &formula) {
  bool givesTruth = holdsIntegers(op->getResult(0));
  if (givesTruth)
    result.integers.reserve(size);
  else
    result.floats.reserve(size);
  SmallVector<double, 16> strips;
  strips.resize_for_overwrite(formula.steps.size() * std::min(size, kStrip));
  while (point < size) {
    size_t length = std::min(size - point, kStrip);
    MutableArrayRef<double> strip;
    for (auto [index, step] : llvm::enumerate(formula.steps)) {
      strip = {&strips[index * length], length};
      if (step.function == rt::Function::Input) {
        readStrip(step.operands[0], strip);
        continue;
      }
      if (step.function == rt::Function::Constant) {
        llvm::fill(strip, formula.constants[step.operands[0]]);
        continue;
      }
      // An operand that the function does not take repeats the first.
      std::array<const double *, 3> in = {};
      for (unsigned i = 0; i < in.size(); ++i)
        in[i] =
            &strips[length *
                    step.operands[i < countOperands(step.function) ? i : 0]];
      specializeFor(step.function, [in, strip](auto function) {
        for (size_t i = 0; i < strip.size(); ++i)
          strip[i] = function(in[0][i], in[1][i], in[2][i]);
      });
    }
    if (givesTruth)
      for (double truth : strip)
        result.integers.push_back(truth == 0 ? 0 : -1);
    else
      llvm::append_range(result.floats, strip);
    point += length;
  }
}

void Evaluator::compareFloats(arith::CmpFPredicate predicate) {
  // The answers for operands that are unordered, less, greater and equal.
  std::array<int64_t, 4> answers = {};
  for (auto [answer, number] :
       llvm::zip_equal(answers, std::array<double, 4>{NAN, -1, 1, 0}))
    answer =
        applyCmpPredicate(predicate, APFloat(number), APFloat(0.0)) ? -1 : 0;
  result.integers.resize(size);
  const Complex *lhs = operands[0]->floats.data();
  const Complex *rhs = operands[1]->floats.data();
  size_t lhsStride = operands[0]->size() == 1 ? 0 : 1;
  size_t rhsStride = operands[1]->size() == 1 ? 0 : 1;
  for (auto [i, answer] : llvm::enumerate(result.integers)) {
    double a = lhs[i * lhsStride].real();
    double b = rhs[i * rhsStride].real();
    answer = answers[(a <= b ? 1 : 0) + (a >= b ? 2 : 0)];
  }
  point = size;
}

std::optional<Complex> Evaluator::computeFloat() const {
  return TypeSwitch<Operation *, std::optional<Complex>>(op)
      .Case([&](complex::AddOp) { return getFloat(0) + getFloat(1); })
      .Case([&](complex::SubOp) { return getFloat(0) - getFloat(1); })
      .Case([&](complex::MulOp) { return getFloat(0) * getFloat(1); })
      .Case([&](complex::DivOp) { return getFloat(0) / getFloat(1); })
      .Case([&](complex::NegOp) { return -getFloat(0); })
      .Case([&](math::Log2Op) { return std::log2(getFloat(0).real()); })
      .Case([&](math::Log10Op) { return std::log10(getFloat(0).real()); })
      .Default([](auto) { return std::nullopt; });
}

std::optional<int64_t> Evaluator::applyAffineMap() const {
  AffineMap map = op->getAttrOfType<AffineMapAttr>("map").getValue();
  auto inputs = llvm::map_to_vector(llvm::seq(op->getNumOperands()),
                                    [&](unsigned i) { return getInteger(i); });
  std::optional<int64_t> best;
  for (AffineExpr expr : map.getResults()) {
    std::optional<int64_t> value = evaluateAffine(
        expr, inputs, ArrayRef(inputs).drop_front(map.getNumDims()));
    if (!value)
      return std::nullopt;
    if (!best || (*value < *best) == isa<affine::AffineMinOp>(op))
      best = value;
  }
  return best;
}

/// Computes the common integer operations directly, since MLIR's folders would
/// take most of the run time. None for any other.
std::optional<int64_t> Evaluator::computeInteger() const {
  if (appliesAffineMap(op))
    return applyAffineMap();
  auto natural = [&](unsigned i) { return getBits(i).getZExtValue(); };
  auto divide = [&](auto function) -> std::optional<int64_t> {
    if (getInteger(0) < 0 || getInteger(1) <= 0)
      return std::nullopt;
    return function(getInteger(0), getInteger(1));
  };
  return TypeSwitch<Operation *, std::optional<int64_t>>(op)
      .Case([&](arith::AddIOp) { return natural(0) + natural(1); })
      .Case([&](arith::SubIOp) { return natural(0) - natural(1); })
      .Case([&](arith::MulIOp) { return natural(0) * natural(1); })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(
          [&](auto) { return divide(std::divides()); })
      .Case<arith::RemSIOp, arith::RemUIOp>(
          [&](auto) { return divide(std::modulus()); })
      .Case([&](arith::MinSIOp) {
        return std::min(getInteger(0), getInteger(1));
      })
      .Case([&](arith::MaxSIOp) {
        return std::max(getInteger(0), getInteger(1));
      })
      .Case<arith::ExtSIOp, arith::IndexCastOp, arith::TruncIOp>(
          [&](auto) { return getInteger(0); })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>(
          [&](auto) { return natural(0); })
      .Case([&](arith::CmpIOp cmp) {
        return applyCmpPredicate(cmp.getPredicate(), getBits(0), getBits(1));
      })
      .Default([](auto) { return std::nullopt; });
}

/// Computes the current element with the operation's own MLIR folder.
LogicalResult Evaluator::fold() {
  // Fold a copy whose operands are block arguments, so that the folder can
  // neither look through them nor rewrite the program.
  Block scratch;
  SmallVector<Attribute> constants;
  for (auto [i, operand] : llvm::enumerate(op->getOperands())) {
    Type type = getElementTypeOrSelf(operand);
    if (isa<ComplexType>(type))
      return emitUnsupported(op);
    scratch.addArgument(type, op->getLoc());
    ClearValue element;
    element.append(*operands[i], getPosition(i));
    constants.push_back(element.toAttr(type));
  }
  Operation *copy = op->clone();
  copy->setOperands(scratch.getArguments());
  copy->getResult(0).setType(getElementTypeOrSelf(op->getResult(0)));
  scratch.push_back(copy);

  SmallVector<OpFoldResult, 1> folded;
  if (succeeded(copy->fold(constants, folded)) && !folded.empty()) {
    if (auto same = dyn_cast<Value>(folded.front()))
      folded.front() = constants[cast<BlockArgument>(same).getArgNumber()];
    if (std::optional<ClearValue> element =
            ClearValue::fromAttr(cast<Attribute>(folded.front()))) {
      result.append(*element, 0);
      return success();
    }
  }
  return emitError(op->getLoc(), "cannot compute '")
         << op->getName() << "' of " << constants
         << ": it is undefined, or MLIR cannot fold it";
}

FailureOr<ClearValue> Evaluator::run() {
  // Formulas are not used for these operations: a formula's comparison ignores
  // NaN, and its log2 or log10 may just miss a whole number.
  if (auto comparison = dyn_cast<arith::CmpFOp>(op))
    compareFloats(comparison.getPredicate());
  else if (!isa<math::Log2Op, math::Log10Op>(op))
    if (std::optional<rt::Formula> formula = getFormula(op))
      applyFormula(*formula);
  for (; point < size; ++point) {
    if (isa<arith::SelectOp>(op)) {
      unsigned chosen = getInteger(0) ? 1 : 2;
      result.append(*operands[chosen], getPosition(chosen));
    } else if (std::optional<int64_t> integer = computeInteger()) {
      result.integers.push_back(
          llvm::SignExtend64(*integer, getWidth(op->getResult(0))));
    } else if (std::optional<Complex> number = computeFloat()) {
      result.floats.push_back(*number);
    } else if (failed(fold())) {
      return failure();
    }
  }
  return std::move(result);
}

FailureOr<ClearValue> evaluateElements(Operation *op,
                                       const ClearValues &values) {
  return Evaluator(op, values).run();
}

} // namespace weft
