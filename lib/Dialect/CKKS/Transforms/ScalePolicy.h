// What the users of each ciphertext want of its scale and level.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_SCALEPOLICY_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_SCALEPOLICY_H

#include "weft/Analysis/Ranges.h"

namespace weft::ckks {

/// The facts about a function without levels that `assignLevels` decides on.
class ScalePolicy {
public:
  ScalePolicy(func::FuncOp function, const Ranges &ranges);

  /// log2 of a bound on the value's slots.
  double getMagnitudeBits(Value value) const {
    return facts.at(value).magnitude;
  }

  /// log2 of the magnitude that the value's error counts against: its own, or
  /// that of the sum that it only contributes to. So the terms of a sum get one
  /// scale, and a tiny term does not force a huge one on the others.
  double getContextBits(Value value) const { return facts.at(value).context; }

  /// Whether a product should be rescaled before `op` rotates or conjugates it.
  /// Baby steps are, so that they share one rescale; giant steps are not, so
  /// that their sum needs only one.
  bool shouldRescaleBefore(Operation *op) const;

  /// Whether `op` should work on operands of degree 2 as they are, because
  /// relinearizing later takes fewer key switches.
  bool keepsDegreeTwo(Operation *op) const { return quadratic.contains(op); }

private:
  struct Facts {
    double magnitude = 0;
    double context = 0;
    /// Whether it is multiplied after only moving its slots, or at all.
    bool isFactor = false;
    bool reachesProduct = false;
  };

  void inspectUsers(Value value);

  DenseMap<Value, Facts> facts;
  DenseSet<Operation *> quadratic;
};

/// The non-zero real constant that `op` multiplies by, if that is what it does.
std::optional<double> getFoldableFactor(Operation *op);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_SCALEPOLICY_H
