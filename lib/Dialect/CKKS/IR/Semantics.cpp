// The interface methods of the ckks operations that no trait in CKKSOps.td
// implements: each one's meaning on slots, and a few depths and costs.

#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/CKKS/IR/RotationKeys.h"
#include "weft/Dialect/CKKS/IR/Slots.h"

#include <numeric>

namespace weft::ckks {

using Operands = ArrayRef<SlotVector>;

//===----------------------------------------------------------------------===//
// Slot-wise arithmetic
//===----------------------------------------------------------------------===//

FailureOr<SlotVector> ZeroOp::computeSlots(SlotAlgebra &algebra, Operands) {
  return algebra.splat(0);
}

FailureOr<SlotVector> AddOp::computeSlots(SlotAlgebra &algebra,
                                          Operands operands) {
  return algebra.add(operands[0], operands[1]);
}

FailureOr<SlotVector> SubOp::computeSlots(SlotAlgebra &algebra,
                                          Operands operands) {
  return algebra.subtract(operands[0], operands[1]);
}

FailureOr<SlotVector> NegateOp::computeSlots(SlotAlgebra &algebra,
                                             Operands operands) {
  return algebra.subtract(algebra.splat(0), operands[0]);
}

FailureOr<SlotVector> MulOp::computeSlots(SlotAlgebra &algebra,
                                          Operands operands) {
  return algebra.multiply(operands[0], operands[1]);
}

FailureOr<SlotVector> AddPlainOp::computeSlots(SlotAlgebra &algebra,
                                               Operands operands) {
  return algebra.add(operands[0], operands[1]);
}

FailureOr<SlotVector> SubPlainOp::computeSlots(SlotAlgebra &algebra,
                                               Operands operands) {
  return algebra.subtract(operands[0], operands[1]);
}

FailureOr<SlotVector> MulPlainOp::computeSlots(SlotAlgebra &algebra,
                                               Operands operands) {
  return algebra.multiply(operands[0], operands[1]);
}

std::optional<double> MulPlainOp::getFoldableFactor() {
  std::optional<double> factor = getRealSplat(getPlain());
  return factor != 0.0 ? factor : std::nullopt;
}

unsigned MulPlainOp::getMultiplicativeDepth() {
  return getFoldableFactor() ? 0 : 1;
}

FailureOr<SlotVector> MulMonomialOp::computeSlots(SlotAlgebra &algebra,
                                                  Operands operands) {
  Slots factors = rt::monomialSlots(getType().getSlots(), getPower());
  return algebra.multiply(operands[0], algebra.constant([&](size_t slot) {
    return factors[slot];
  }));
}

FailureOr<SlotVector> PolynomialOp::computeSlots(SlotAlgebra &algebra,
                                                 Operands operands) {
  auto [low, high] = *Range::fromAttr(getInterval());
  return algebra.chebyshev(operands[0], getCoefficients(), low, high);
}

unsigned PolynomialOp::getMultiplicativeDepth() {
  return llvm::Log2_32_Ceil(getCoefficients().size());
}

FailureOr<SlotVector> ConjugateOp::computeSlots(SlotAlgebra &algebra,
                                                Operands operands) {
  return algebra.conjugate(operands[0]);
}

FailureOr<SlotVector> MapOp::computeSlots(SlotAlgebra &algebra,
                                          Operands operands) {
  return algebra.applyMap(operands[0], *this);
}

FailureOr<SlotVector> PromiseOp::computeSlots(SlotAlgebra &,
                                              Operands operands) {
  return operands[0];
}

FailureOr<SlotVector> GuardOp::computeSlots(SlotAlgebra &algebra,
                                            Operands operands) {
  auto square = [&](SlotVector x) { return algebra.multiply(x, x); };
  auto [low, high] = *Range::fromAttr(getRange());
  SlotVector u = getTie() ? square(operands[0]) : operands[0];
  u = algebra.subtract(u, algebra.splat(std::midpoint(low, high)));
  u = algebra.mask(algebra.scale(u, 2 / (high - low)), getUsed());
  // Each round doubles the degree: T_2k(u) = 2 T_k(u)^2 - 1.
  for (unsigned i = 1; i < getSquarings(); ++i)
    u = algebra.subtract(algebra.scale(square(u), 2), algebra.splat(1));
  return algebra.add(operands[1], square(u));
}

/// The last square is not rescaled, so it consumes no level.
unsigned GuardOp::getMultiplicativeDepth() {
  return getSquarings() - 1 + getMasked() + getTie();
}

//===----------------------------------------------------------------------===//
// Moving slots
//===----------------------------------------------------------------------===//

FailureOr<SlotVector> RotateOp::computeSlots(SlotAlgebra &algebra,
                                             Operands operands) {
  return algebra.rotate(operands[0], getSteps());
}

SmallVector<Primitive> RotateOp::getPrimitives() {
  return {{Primitive::Rotation, getRingSteps(*this)}};
}

FailureOr<SlotVector> ResizeOp::computeSlots(SlotAlgebra &, Operands operands) {
  return operands[0];
}

FailureOr<SlotVector> SumOp::computeSlots(SlotAlgebra &algebra,
                                          Operands operands) {
  return algebra.sumSegments(operands[0], getType().getSlots());
}

FailureOr<SlotVector> LinearTransformOp::computeSlots(SlotAlgebra &algebra,
                                                      Operands operands) {
  return algebra.multiplyByDiagonals(operands[0], operands[1], getOffsets());
}

//===----------------------------------------------------------------------===//
// Maintenance
//===----------------------------------------------------------------------===//

FailureOr<SlotVector> RelinearizeOp::computeSlots(SlotAlgebra &,
                                                  Operands operands) {
  return operands[0];
}

FailureOr<SlotVector> RescaleOp::computeSlots(SlotAlgebra &,
                                              Operands operands) {
  return operands[0];
}

FailureOr<SlotVector> DropLevelOp::computeSlots(SlotAlgebra &,
                                                Operands operands) {
  return operands[0];
}

FailureOr<SlotVector> BootstrapOp::computeSlots(SlotAlgebra &,
                                                Operands operands) {
  return operands[0];
}

FailureOr<SlotVector> ModRaiseOp::computeSlots(SlotAlgebra &, Operands) {
  return emitOpError("has no meaning for slots; it must come from "
                     "--ckks-expand-bootstrap");
}

} // namespace weft::ckks
