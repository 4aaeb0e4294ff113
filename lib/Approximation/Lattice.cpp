#include "Lattice.h"

#include "Fitting/Piecewise.h"
#include "weft/Analysis/SlotEvaluator.h"
#include "llvm/ADT/MapVector.h"

namespace weft::approx {

using namespace ckks;
using rt::Function;

/// Euclid's algorithm on reals. Steps such as 0.1 are not exact, so a tiny
/// remainder counts as zero, provided that the divisor is far larger than it.
/// NaN if there is no such divisor.
static double greatestCommonDivisor(double a, double b) {
  if (!std::isfinite(a) || !std::isfinite(b))
    return NAN;
  auto [smaller, larger] = std::minmax({std::abs(a), std::abs(b)});
  double divisor = larger;
  for (double rest = smaller; rest != 0;) {
    if (rest <= 0x1p-36 * larger)
      return divisor >= 0x1p-20 * larger ? larger / std::round(larger / divisor)
                                         : NAN;
    divisor = std::exchange(rest, std::abs(std::remainder(divisor, rest)));
  }
  return divisor;
}

/// The greatest common divisor of two lattice steps. NaN if one is tiny beside
/// the other, since a true step must not be mistaken for a rounding error.
static double commonStep(double a, double b) {
  auto [smaller, larger] = std::minmax({std::abs(a), std::abs(b)});
  return smaller != 0 && smaller <= 0x1p-36 * larger
             ? NAN
             : greatestCommonDivisor(a, b);
}

Lattice Lattice::ofOperand(MapOp op) {
  auto attr = op->getAttrOfType<DenseF64ArrayAttr>(kLatticeAttr);
  if (!attr)
    return any();
  Lattice lattice(attr[0], attr[1]);
  if (auto epsilon =
          op->getParentOfType<func::FuncOp>()->getAttrOfType<FloatAttr>(
              kEpsilonAttr))
    lattice.epsilon = epsilon.getValueAsDouble();
  return lattice;
}

Lattice Lattice::operator+(const Lattice &other) const {
  if (isAny() || other.isAny())
    return any();
  return {commonStep(step, other.step), offset + other.offset};
}

Lattice Lattice::operator*(const Lattice &other) const {
  if ((isConstant() && offset == 0) ||
      (other.isConstant() && other.offset == 0))
    return {};
  if (isAny() || other.isAny())
    return any();
  return {commonStep(commonStep(step * other.offset, offset * other.step),
                     step * other.step),
          offset * other.offset};
}

Lattice Lattice::join(const Lattice &other) const {
  if (isAny() || other.isAny())
    return any();
  return {greatestCommonDivisor(commonStep(step, other.step),
                                offset - other.offset),
          offset};
}

static Lattice apply(Function function, Lattice a, Lattice b, Lattice c) {
  switch (function) {
  case Function::Add:
    return a + b;
  case Function::Sub:
    return a - b;
  case Function::Mul:
    return a * b;
  case Function::Div:
    return b.isConstant() ? a * (1 / b.offset) : Lattice::any();
  case Function::Rem:
    return b.isConstant() ? a + Lattice(b.offset, 0) : Lattice::any();
  case Function::Abs:
  case Function::CopySign:
    return a.join(a * -1.0);
  case Function::Max:
  case Function::Min:
    return a.join(b);
  case Function::Select:
    return b.join(c);
  case Function::ToF32:
    return a;
  case Function::Sign:
  case Function::Floor:
  case Function::Trunc:
  case Function::Round:
  case Function::RoundEven:
  case Function::Less:
  case Function::LessEqual:
  case Function::Equal:
    return {1, 0};
  default:
    return Lattice::any();
  }
}

std::vector<Lattice> evaluate(const rt::Formula &formula,
                              ArrayRef<Lattice> inputs) {
  std::vector<Lattice> values;
  for (auto [function, operands] : formula.steps) {
    auto operand = [&](unsigned i) {
      return i < countOperands(function) ? values[operands[i]] : Lattice();
    };
    values.push_back(function == Function::Input ? inputs[operands[0]]
                     : function == Function::Constant
                         ? Lattice(0, formula.constants[operands[0]])
                         : apply(function, operand(0), operand(1), operand(2)));
  }
  return values;
}

static Lattice getLattice(const Port &port) {
  return port.resolution != 0 && !port.isComplex ? Lattice(port.resolution, 0)
                                                 : Lattice::any();
}

LogicalResult findLattices(func::FuncOp function) {
  llvm::MapVector<Operation *, std::optional<Lattice>> operands;
  function.walk([&](MapOp op) {
    if (mayJump(RealFunction(op).getFormula()))
      operands.try_emplace(op);
  });
  if (operands.empty())
    return success();
  FailureOr<Trace> trace = Trace::compute(function);
  if (failed(trace))
    return failure();

  std::vector<Lattice> publicElements;
  for (const Port &port : trace->ports.inputs)
    if (port.isPublic())
      publicElements.insert(publicElements.end(), port.size(),
                            getLattice(port));
  std::vector<Lattice> publics =
      evaluate(getPublicFormula(function), publicElements);
  auto applyMap = [&](MapOp map, MutableArrayRef<Lattice> used,
                      ArrayRef<Lattice>) {
    std::optional<Lattice> operand;
    for (const Lattice &slot : used)
      operand = slot.join(operand.value_or(slot));
    if (auto *all = operands.find(map); all != operands.end() && operand)
      all->second = operand->join(all->second.value_or(*operand));
    // If the user has fixed the polynomial's degree, its error may be large. So
    // even a function with integer values may then give any number, as a
    // blurred comparison may.
    Lattice image = map.getDegree() || isBlurred(map)
                        ? Lattice::any()
                        : evaluate(RealFunction(map).getFormula(),
                                   operand.value_or(Lattice()))
                              .back();
    llvm::fill(used, image);
    return success();
  };
  SlotSelection slots = SlotSelection::all(*trace);
  SlotEvaluator<Lattice> evaluator(
      *trace, slots, [&](uint32_t step) { return publics[step]; }, applyMap);
  if (failed(evaluator.run([&](size_t input, size_t) {
        return getLattice(trace->ports.inputs[input]);
      })))
    return failure();

  for (auto [op, lattice] : operands)
    if (lattice && lattice->step > 0 && std::isfinite(lattice->offset))
      op->setAttr(kLatticeAttr, Builder(op).getDenseF64ArrayAttr(
                                    {lattice->step, lattice->offset}));
  return success();
}

} // namespace weft::approx
