// Decides what scale each ciphertext should have, and when to rescale and
// relinearize it.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_SCALEPOLICY_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_SCALEPOLICY_H

#include "weft/Analysis/Ranges.h"

namespace weft::ckks {

/// The facts that level management needs about each step of a function that has
/// no levels yet.
class ScalePolicy {
public:
  struct Facts {
    /// log2 of a bound on the slots, if all promises are kept. A value's scale
    /// is chosen so that this bound fills `Widths::value` bits.
    double magnitude = 0;
    /// log2 of the magnitude that the value's error is measured against: its
    /// own, or that of the sum that is its only user. So the terms of a sum get
    /// one scale, and a tiny term does not force a huge scale on the others.
    double context = 0;
    /// For a factor of one product: the bits that it can do without, because
    /// the product is that much smaller than the sum that it goes into. So the
    /// branches of a polynomial's tree get one scale, and no level must be
    /// larger than a value. It is negative for an argument that needs more bits
    /// than a value has, because some of its features are tiny.
    double spareBits = 0;
    /// The bits by which the slots may exceed `magnitude` without tripping a
    /// guard. The modulus must have room for them.
    double trustedExcess = 0;
    /// The bits by which they may exceed it on their way to a guard, which they
    /// then trip.
    double unguardedExcess = 0;
    /// The bits by which `magnitude` exceeds that of a promise about a sum that
    /// the value is a term of. Intervals overestimate a convolution that much.
    double overestimate = 0;
    /// For a product with a plaintext: a constant that the sum of such products
    /// is multiplied by before it is squared. See LaterFactors.h.
    double laterFactor = 1;
    bool isReal = false;
    /// Whether the value is so small that it is replaced by zero.
    bool vanishes = false;
    /// Whether a product should be rescaled before this step rotates or
    /// conjugates it. Baby steps are, so that they share one rescale; giant
    /// steps are not, so that their sum needs only one.
    bool rescalesFirst = false;

    /// The bits beyond `magnitude` that a bootstrap of `bits` bits must
    /// preserve, so that a guard after it still sees a broken promise.
    double getBootstrapExcess(unsigned bits) const;

    bool operator==(const Facts &) const = default;
  };

  ScalePolicy(const Trace &trace, const Ranges &promised,
              const Ranges &trusted);

  const Facts &operator[](Trace::Id id) const { return facts[id]; }

  /// Whether `op` should work on operands of degree 2 as they are, because
  /// relinearizing later takes fewer key switches.
  bool keepsDegreeTwo(Operation *op) const {
    return quadratic.contains(op) && getScaleRule(op) != ScaleRule::Product;
  }

private:
  void findMagnitudes(const Trace &trace, const Ranges &ranges);
  void findExcesses(const Trace &trace, const Ranges &trusted);
  void propagateExcessToGuard(const Trace &trace, const Ranges &trusted,
                              Trace::Id input);
  void inspectUsers(const Trace &trace);
  void findSpareBits(const Trace &trace);
  void widenArguments(const Trace &trace);
  void delayRelinearizations(const Trace &trace);

  std::vector<Facts> facts;
  DenseSet<Operation *> quadratic;
};

/// The constant factor of a `ckks.mul_plain` that can be folded into the scale.
/// None for any other `op`, which may be null.
std::optional<double> getFoldableFactor(Operation *op);

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_SCALEPOLICY_H
