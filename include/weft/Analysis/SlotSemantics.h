// What ckks operations do to slots, for any kind of number.

#ifndef WEFT_ANALYSIS_SLOTSEMANTICS_H
#define WEFT_ANALYSIS_SLOTSEMANTICS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Support/LiveValues.h"
#include "weft/Support/Slots.h"
#include "llvm/ADT/TypeSwitch.h"

namespace weft::ckks {

/// Runs a function on vectors of `T`, which is constructible from `Complex`,
/// and has +, -, *, `square()` and `conjugate()`.
template <class T> class SlotEvaluator {
public:
  using Vector = std::vector<T>;
  /// Sees each result, which it may change, before any user does.
  using Observer = function_ref<LogicalResult(Operation *, Vector &)>;

  FailureOr<SmallVector<Vector>>
  run(func::FuncOp function, SmallVector<Vector> inputs, Observer observe) {

    for (auto [argument, input] :
         llvm::zip_equal(function.getArguments(), inputs))
      values.define(argument, std::move(input));

    Block &body = function.front();
    for (Operation &op : body.without_terminator()) {
      if (op.hasTrait<OpTrait::ConstantLike>())
        continue;
      FailureOr<Vector> result = evaluate(&op);
      if (failed(result) || failed(observe(&op, *result)))
        return failure();
      values.release(&op);
      values.define(op.getResult(0), std::move(*result));
    }
    return llvm::map_to_vector(body.getTerminator()->getOperands(),
                               [&](Value value) { return get(value); });
  }

  /// The slots of a ciphertext that still has a use to come.
  const Vector &get(Value value) const { return values.get(value); }

private:
  FailureOr<Vector> evaluate(Operation *op) const {
    if (!isa_and_present<CKKSDialect>(op->getDialect()))
      return op->emitOpError("is not supported in a function on ciphertexts");
    Vector result(getCiphertextType(op->getResult(0)).getSlots(), T(0.0));
    if (isa<ZeroOp>(op))
      return result;

    const Vector &x = get(op->getOperand(0));
    const Vector *y = &x;
    Vector plain;
    if (op->getNumOperands() == 2 && isCiphertext(op->getOperand(1))) {
      y = &get(op->getOperand(1));
    } else if (op->getNumOperands() == 2) {
      std::optional<Slots> slots = getConstantSlots(op->getOperand(1));
      if (!slots)
        return op->emitOpError("needs a constant plaintext");
      plain = Vector(slots->begin(), slots->end());
      y = &plain;
    }

    size_t mask = x.size() - 1;
    auto fill = [&](auto slot) {
      for (size_t i = 0; i < result.size(); ++i)
        result[i] = slot(i);
    };
    llvm::TypeSwitch<Operation *>(op)
        .template Case<AddOp, AddPlainOp>(
            [&](auto) { fill([&](size_t i) { return x[i] + (*y)[i]; }); })
        .template Case<SubOp, SubPlainOp>(
            [&](auto) { fill([&](size_t i) { return x[i] - (*y)[i]; }); })
        .template Case<MulOp, MulPlainOp>([&](auto) {
          fill([&](size_t i) {
            return y == &x ? x[i].square() : x[i] * (*y)[i];
          });
        })
        .Case([&](NegateOp) { fill([&](size_t i) { return T(0.0) - x[i]; }); })
        .Case([&](ConjugateOp) {
          fill([&](size_t i) { return x[i].conjugate(); });
        })
        .Case([&](RotateOp rotate) {
          result = rotateSlots<T>(x, rotate.getSteps());
        })
        .Case([&](SumOp) {
          for (size_t i = 0; i < x.size(); ++i)
            result[i % result.size()] = result[i % result.size()] + x[i];
        })
        .Case([&](LinearTransformOp transform) {
          const T *diagonal = plain.data();
          for (int64_t offset : transform.getOffsets()) {
            fill([&](size_t i) {
              return result[i] + x[(i + offset) & mask] * diagonal[i];
            });
            diagonal += x.size();
          }
        })
        .Default(
            [&](Operation *) { fill([&](size_t i) { return x[i & mask]; }); });
    return result;
  }

  LiveValues<Vector> values;
};

} // namespace weft::ckks

#endif // WEFT_ANALYSIS_SLOTSEMANTICS_H
