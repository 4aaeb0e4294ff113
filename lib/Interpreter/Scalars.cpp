#include "weft/Interpreter/Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "weft/Support/FormulaBuilder.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cfloat>
#include <cmath>
#include <numbers>

namespace weft {

using rt::Function;
using enum rt::Function;

std::optional<Function> getFunction(Operation *op) {
  static const DenseMap<TypeID, Function> functions = {
      {TypeID::get<arith::AddFOp>(), Add},
      {TypeID::get<arith::DivFOp>(), Div},
      {TypeID::get<arith::MaximumFOp>(), Max},
      {TypeID::get<arith::MaxNumFOp>(), Max},
      {TypeID::get<arith::MinimumFOp>(), Min},
      {TypeID::get<arith::MinNumFOp>(), Min},
      {TypeID::get<arith::MulFOp>(), Mul},
      {TypeID::get<arith::RemFOp>(), Rem},
      {TypeID::get<arith::SelectOp>(), Select},
      {TypeID::get<arith::SubFOp>(), Sub},
      {TypeID::get<math::AbsFOp>(), Abs},
      {TypeID::get<math::AcoshOp>(), Acosh},
      {TypeID::get<math::AcosOp>(), Acos},
      {TypeID::get<math::AsinhOp>(), Asinh},
      {TypeID::get<math::AsinOp>(), Asin},
      {TypeID::get<math::Atan2Op>(), Atan2},
      {TypeID::get<math::AtanhOp>(), Atanh},
      {TypeID::get<math::AtanOp>(), Atan},
      {TypeID::get<math::CbrtOp>(), Cbrt},
      {TypeID::get<math::CopySignOp>(), CopySign},
      {TypeID::get<math::CoshOp>(), Cosh},
      {TypeID::get<math::CosOp>(), Cos},
      {TypeID::get<math::ErfcOp>(), Erfc},
      {TypeID::get<math::ErfOp>(), Erf},
      {TypeID::get<math::ExpM1Op>(), Expm1},
      {TypeID::get<math::ExpOp>(), Exp},
      {TypeID::get<math::FloorOp>(), Floor},
      {TypeID::get<math::FPowIOp>(), Pow},
      {TypeID::get<math::Log1pOp>(), Log1p},
      {TypeID::get<math::LogOp>(), Log},
      {TypeID::get<math::PowFOp>(), Pow},
      {TypeID::get<math::RoundEvenOp>(), RoundEven},
      {TypeID::get<math::RoundOp>(), Round},
      {TypeID::get<math::SinhOp>(), Sinh},
      {TypeID::get<math::SinOp>(), Sin},
      {TypeID::get<math::SqrtOp>(), Sqrt},
      {TypeID::get<math::TanhOp>(), Tanh},
      {TypeID::get<math::TanOp>(), Tan},
      {TypeID::get<math::TruncOp>(), Trunc}};
  auto found = functions.find(op->getName().getTypeID());
  return found == functions.end() ? std::nullopt : std::optional(found->second);
}

namespace {
/// Builds the formula of one operation. Each method returns the index of a step
/// in the formula.
class Writer : public FormulaBuilder {
public:
  std::optional<uint32_t> write(Operation *op);

private:
  uint32_t negate(uint32_t x) { return apply(Mul, {x, constant(-1)}); }
  uint32_t invert(uint32_t truth) { return apply(Sub, {constant(1), truth}); }
  uint32_t compare(arith::CmpFPredicate predicate, uint32_t a, uint32_t b);
  uint32_t convert(Operation *op, uint32_t integer);
};
} // namespace

/// Formulas have no NaN, so ordered and unordered predicates are the same.
uint32_t Writer::compare(arith::CmpFPredicate predicate, uint32_t a,
                         uint32_t b) {
  using enum arith::CmpFPredicate;
  switch (predicate) {
  case AlwaysFalse:
  case UNO:
    return constant(0);
  case AlwaysTrue:
  case ORD:
    return constant(1);
  case OEQ:
  case UEQ:
    return apply(Equal, {a, b});
  case ONE:
  case UNE:
    return invert(apply(Equal, {a, b}));
  case OLT:
  case ULT:
    return apply(Less, {a, b});
  case OGT:
  case UGT:
    return apply(Less, {b, a});
  case OLE:
  case ULE:
    return apply(LessEqual, {a, b});
  case OGE:
  case UGE:
    return apply(LessEqual, {b, a});
  }
  llvm_unreachable("unknown predicate");
}

/// Builds `sitofp` or `uitofp`. The input holds an `i1` as 0 or 1, and a wider
/// integer as its signed value.
uint32_t Writer::convert(Operation *op, uint32_t integer) {
  int width = getElementTypeOrSelf(op->getOperand(0)).getIntOrFloatBitWidth();
  if (isa<arith::SIToFPOp>(op))
    return width == 1 ? negate(integer) : integer;
  if (width == 1)
    return integer;
  uint32_t wrapped = apply(Add, {integer, constant(std::ldexp(1, width))});
  return apply(Select, {apply(Less, {integer, constant(0)}), wrapped, integer});
}

std::optional<uint32_t> Writer::write(Operation *op) {
  uint32_t a = input(0);
  uint32_t b = input(1);
  uint32_t c = input(2);
  if (std::optional<Function> function = getFunction(op))
    return apply(*function,
                 ArrayRef({a, b, c}).take_front(countOperands(*function)));
  if (isSign(op))
    return apply(Sign, a);
  if (isExactCast(op))
    return a;
  auto either = [&](double overlap) {
    uint32_t both = apply(Mul, {apply(Mul, {a, b}), constant(overlap)});
    return apply(Sub, {apply(Add, {a, b}), both});
  };
  auto logarithm = [&](double unit) {
    return apply(Mul, {apply(Log, a), constant(unit)});
  };
  return TypeSwitch<Operation *, std::optional<uint32_t>>(op)
      .Case<arith::ExtFOp, arith::TruncFOp>([&](auto) { return a; })
      .Case<arith::SIToFPOp, arith::UIToFPOp>(
          [&](auto) { return convert(op, a); })
      .Case([&](arith::NegFOp) { return negate(a); })
      .Case(
          [&](arith::CmpFOp cmp) { return compare(cmp.getPredicate(), a, b); })
      .Case<arith::AndIOp, arith::MinUIOp>(
          [&](auto) { return apply(Mul, {a, b}); })
      .Case<arith::OrIOp, arith::MaxUIOp>([&](auto) { return either(1); })
      .Case([&](arith::XOrIOp) { return either(2); })
      .Case([&](arith::CmpIOp cmp) -> std::optional<uint32_t> {
        if (!getElementTypeOrSelf(cmp.getLhs()).isInteger(1))
          return std::nullopt;
        // The one polynomial that is right for all four pairs of truth values.
        auto at = [&](bool x, bool y) -> double {
          return applyCmpPredicate(cmp.getPredicate(), APInt(1, x),
                                   APInt(1, y));
        };
        auto mix = [&](uint32_t low, uint32_t high, uint32_t weight) {
          return apply(Add,
                       {low, apply(Mul, {weight, apply(Sub, {high, low})})});
        };
        auto along = [&](bool x) {
          return mix(constant(at(x, false)), constant(at(x, true)), b);
        };
        return mix(along(false), along(true), a);
      })
      .Case([&](math::CeilOp) { return negate(apply(Floor, negate(a))); })
      .Case([&](math::ClampFOp) { return apply(Min, {apply(Max, {a, b}), c}); })
      .Case([&](math::Exp2Op) { return apply(Pow, {constant(2), a}); })
      .Case([&](math::FmaOp) { return apply(Add, {apply(Mul, {a, b}), c}); })
      .Case([&](math::Log10Op) { return logarithm(std::numbers::log10e); })
      .Case([&](math::Log2Op) { return logarithm(std::numbers::log2e); })
      .Case([&](math::RsqrtOp) {
        return apply(Div, {constant(1), apply(Sqrt, a)});
      })
      .Default([](auto) { return std::nullopt; });
}

std::optional<rt::Formula> getFormula(Operation *op) {
  if (op->getNumResults() != 1)
    return std::nullopt;
  Type element = getElementTypeOrSelf(op->getResult(0));
  if (!isa<FloatType>(element) && !element.isInteger(1))
    return std::nullopt;
  Writer writer;
  std::optional<uint32_t> result = writer.write(op);
  return result ? std::optional(writer.extract(*result)) : std::nullopt;
}

bool isIdentityOfExtreme(Function function, double x) {
  double number = function == Max ? -x : x;
  return (function == Max || function == Min) &&
         (number == 0x1p63 || number == FLT_MAX || number >= DBL_MAX);
}

bool isSign(Operation *op) {
  return op->getName().getStringRef() == "math_ext.sign";
}

bool isExactCast(Operation *op) {
  return isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
         op->getNumResults() == 1 &&
         isa<FloatType>(getElementTypeOrSelf(op->getOperand(0))) &&
         (isa<FloatType>(op->getResult(0).getType()) ||
          getElementTypeOrSelf(op->getResult(0)).isInteger(1));
}

bool isNarrow(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (auto complex = dyn_cast<ComplexType>(element))
    element = complex.getElementType();
  return isa<FloatType>(element) && element.getIntOrFloatBitWidth() < 64;
}

bool needsRounding(Operation *op) {
  return isNarrow(op->getResult(0).getType()) && !isSign(op) &&
         !isExactCast(op) &&
         !isa<arith::ConstantOp, arith::ExtFOp, arith::MaximumFOp,
              arith::MaxNumFOp, arith::MinimumFOp, arith::MinNumFOp,
              arith::NegFOp, arith::SelectOp, math::AbsFOp>(op);
}

llvm::RoundingMode getRoundingMode(Operation *op) {
  auto narrowing = dyn_cast<arith::TruncFOp>(op);
  if (!narrowing || !narrowing.getRoundingmode())
    return llvm::RoundingMode::NearestTiesToEven;
  switch (*narrowing.getRoundingmode()) {
  case arith::RoundingMode::to_nearest_even:
    return llvm::RoundingMode::NearestTiesToEven;
  case arith::RoundingMode::to_nearest_away:
    return llvm::RoundingMode::NearestTiesToAway;
  case arith::RoundingMode::downward:
    return llvm::RoundingMode::TowardNegative;
  case arith::RoundingMode::upward:
    return llvm::RoundingMode::TowardPositive;
  case arith::RoundingMode::toward_zero:
    return llvm::RoundingMode::TowardZero;
  }
  llvm_unreachable("unknown rounding mode");
}

std::optional<Function> getRoundingFunction(Type type) {
  return TypeSwitch<Type, std::optional<Function>>(getElementTypeOrSelf(type))
      .Case([](Float32Type) { return ToF32; })
      .Case([](Float16Type) { return ToF16; })
      .Case([](BFloat16Type) { return ToBF16; })
      .Default([](auto) { return std::nullopt; });
}

} // namespace weft
