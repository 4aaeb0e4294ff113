// Helpers for `ckks.map` and `ckks.promise`, and the attributes that polynomial
// approximation leaves for later passes.

#ifndef WEFT_DIALECT_CKKS_IR_MAPS_H
#define WEFT_DIALECT_CKKS_IR_MAPS_H

#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/contract/Formula.h"

namespace weft::ckks {

/// Marks a function whose `ckks.map`s have become polynomials. The value is a
/// margin: the polynomials' errors may take a slot beyond a promised range by
/// this fraction of the range's width.
constexpr StringLiteral kApproximatedAttr = "ckks.approximated";
/// Marks a function that needs no more guards: each promised range is proved,
/// is checked by a `ckks.guard`, or is not relied on.
constexpr StringLiteral kGuardedAttr = "ckks.guarded";
/// On a function with an `he.resolution` whose source had floats narrower than
/// `f64`: the relative rounding error of its constants. An `f32` 0.01, for
/// example, is not exactly a hundredth.
constexpr StringLiteral kEpsilonAttr = "ckks.epsilon";
/// On a promise: makes the planner limit the noise of the promised value, as it
/// would for a result whose error must be within 2^-precision of this number.
constexpr StringLiteral kUnitAttr = "ckks.unit";
/// On a map, `array<f64: step, offset>`: each slot of its operand is the offset
/// plus a multiple of the step. The polynomial need be accurate only near those
/// points.
constexpr StringLiteral kLatticeAttr = "ckks.lattice";
/// On a function with levels, `array<i32: achieved, requested>`: the bits of
/// precision of its results. A polynomial whose degree the user has fixed can
/// make the first number the lower.
constexpr StringLiteral kPrecisionAttr = "ckks.precision";

/// Builds a `ckks.map`, which gives `formula` of `x` in the slots that are
/// `used`, and zero in the others. With a `degree` of 0, the compiler chooses
/// the degree of its polynomial.
MapOp createMap(OpBuilder &builder, Location loc, Value x,
                const rt::Formula &formula, ArrayRef<bool> used,
                unsigned degree);

/// A `ckks.promise` about the slots that are `used`.
PromiseOp createPromise(OpBuilder &builder, Location loc, Value x, Range range,
                        ArrayRef<bool> used);

/// Makes the planner keep the noise in a promise's slots below `noise`, given
/// that it plans for `precision` bits.
void setBearableNoise(PromiseOp op, double noise, unsigned precision);

/// The range that analyses may rely on: the wider one that a guard enforces, if
/// the promise has one, or else the promised range. Its ends may be infinite.
Range getTrustedRange(PromiseOp op);

/// How far a value may lie outside a promise's range without breaking it: by
/// rounding, and by the errors of polynomials once the function has those.
double getPromiseTolerance(PromiseOp op);

/// Whether a `ckks.map`, `ckks.promise` or `ckks.guard` applies to `slot`.
bool isUsed(auto op, size_t slot) {
  return slot < op.getUsed().size() && op.getUsed()[slot];
}

/// Whether a map is a comparison that may give any number from 0 to 1 just
/// above its jump.
inline bool isBlurred(MapOp op) {
  return op.getBlur() && op.getBlur() != Blur::Result;
}

/// Wraps a formula of one input as a C++ function from `double` to `double`.
class RealFunction {
public:
  explicit RealFunction(rt::Formula formula) : formula(std::move(formula)) {}
  explicit RealFunction(MapOp op);

  const rt::Formula &getFormula() const { return formula; }
  double operator()(double x) const {
    formula.evaluate({&x, 1}, values);
    return values.back();
  }

private:
  rt::Formula formula;
  mutable std::vector<double> values;
};

} // namespace weft::ckks

#endif // WEFT_DIALECT_CKKS_IR_MAPS_H
