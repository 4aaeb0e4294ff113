// Builds the operations that move ciphertexts between scales and levels.

#ifndef WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_LEVELBUILDER_H
#define WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_LEVELBUILDER_H

#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Params/BootstrapScales.h"

namespace weft::ckks {

/// The `value_bits` and `plain_bits` of a `ckks.plan`: the bits of the integers
/// that encode a rescaled value at its bound, and a plaintext factor.
struct Widths {
  unsigned value = 0;
  unsigned plain = 0;
};

/// A ciphertext that has a level and a scale, with the bounds that level
/// management decides by.
///
/// A scale is a mantissa, which the primes dictate, times a power of two, which
/// is free. Decisions use only `scaleBits`, a bound on log2 of the scale that
/// holds for any mantissa. So a trial run without primes makes the same
/// decisions as the run with them.
struct Managed {
  Value value;
  /// How many levels it lies below the top one.
  unsigned depth = 0;
  double scaleBits = 0;
  double magnitudeBits = 0;
  /// The bits by which a broken promise may raise the magnitude before a guard
  /// trips.
  double excessBits = 0;
  /// The bits below `Widths::value` that suffice for it once it is rescaled.
  double spareBits = 0;

  CiphertextType getType() const { return getCiphertextType(value); }
  Scale getScale() const { return getType().getScale(); }
  /// log2 of a bound on the integers that encode it.
  double getSize() const { return scaleBits + magnitudeBits; }
  /// The size that it would have if it had not given up its spare bits.
  double getFullSize() const { return getSize() + spareBits; }
  /// Whether level management would treat both alike from here on. A loop can
  /// stay rolled if its carried values end an iteration like they began it.
  bool isLike(const Managed &other) const;
};

class LevelBuilder : public ImplicitLocOpBuilder {
public:
  /// Without a chain, or past its end, every level is assumed to be as large as
  /// needed, and `getDemand` tells how large that was. `bootstrapSlots` is the
  /// slots of the plan's bootstrap shape, or 0 if there is none.
  LevelBuilder(Location loc, Widths widths, const LevelChain *chain,
               uint32_t bootstrapSlots);

  Widths getWidths() const { return widths; }
  const LevelDemand &getDemand() const { return demand; }
  BootstrapSizes getBootstrapSizes() const { return sizes; }

  CiphertextType getManagedType(uint32_t slots, unsigned depth, Scale scale,
                                unsigned degree = 1);
  /// Adds to the demand that the modulus of `x`'s level must hold `x`. Returns
  /// `x`.
  Managed record(Managed x);
  /// Adds to the demand that the modulus of `x`'s level must hold `x` with
  /// `spareBits` left over. Returns `x`.
  Managed record(Managed x, double spareBits);

  /// The largest scale within 2^bits that has the given mantissa.
  static Scale fit(Scale mantissa, double bits);
  /// The mantissa of a product at a depth. Rescaled values of a depth share one
  /// mantissa and products its square, so that sums need only shifts.
  Scale getProductMantissa(unsigned depth);

  /// The depth that `x` has once it is ready to be multiplied.
  unsigned getDepthAsFactor(const Managed &x) const {
    return x.depth + isProduct(x);
  }

  /// Whether `x` is as large as a product, and so must be rescaled before it is
  /// multiplied again.
  bool isProduct(const Managed &x) const {
    return x.getFullSize() > widths.value + widths.plain / 2.0;
  }

  Managed relinearize(Managed x);
  /// Rescales `x`, so that its integers have `Widths::value` bits less
  /// its spare ones, or `sizeBits`.
  Managed rescale(Managed x) { return rescale(x, widths.value - x.spareBits); }
  Managed rescale(Managed x, double sizeBits);
  /// Prepares two factors of degree 1 for their product: both are rescaled if
  /// need be, and brought to one level.
  void alignFactors(Managed &lhs, Managed &rhs);
  /// Brings two addends to one level and one scale, by multiplying them by
  /// integers. Where no small integer is exact, the error is at most
  /// 2^-Widths::plain of the magnitude 2^contextBits.
  void alignAddends(Managed &lhs, Managed &rhs, double contextBits);

  /// Whether the choices of a `ckks.pick` can be given one scale without
  /// consuming a level.
  bool canAlignChoices(ArrayRef<Managed> choices) const;
  /// Gives the choices of a pick one scale, one magnitude and one degree. The
  /// degree is 2 only if all have it and `mayKeepDegree`.
  void alignChoices(MutableArrayRef<Managed> choices, bool mayKeepDegree);

  /// Takes `x` down to `depth`, by dropping primes where the chain allows and
  /// by rescaling elsewhere. It arrives with `mantissa` if that costs no
  /// further level.
  Managed descend(Managed x, unsigned depth, std::optional<Scale> mantissa);
  /// Takes `x` down to `depth` or deeper, rescaled and relinearized. It drops
  /// primes first, so that the work is done on few limbs.
  Managed sink(Managed x, unsigned depth);
  /// Gives a result a scale that only the primes decide. The client sees a
  /// result's scale, which would otherwise reveal the constant factors that
  /// were folded into it.
  Managed hideFactors(Managed x);
  /// Bootstraps a rescaled value up to `depth`. The result has that depth's
  /// mantissa.
  Managed bootstrap(Managed x, bool isReal, unsigned depth, double scaleBits);

  /// Says whether the insertion point is in a loop's body. Operations that are
  /// built there are not reused outside it.
  void setInLoop(bool isInside) {
    inLoop = isInside;
    builtInLoop.clear();
  }

private:
  Scale getMantissa(unsigned depth);
  Scale getDivisor(unsigned depth) const;
  bool isSubset(unsigned from, unsigned to) const;

  /// Multiplies by the integer that takes `x` to `scale`.
  Managed withScale(Managed x, Scale scale, double scaleBits);
  Managed rescaleTo(Managed x, Scale mantissa, double sizeBits);
  Managed dropTo(Managed x, unsigned depth);

  Widths widths;
  const LevelChain *chain;
  uint32_t bootstrapSlots;
  LevelDemand demand;
  BootstrapSizes sizes;
  SmallVector<Scale> mantissas = {Scale()};
  /// The rescales, relinearizations and other conversions built so far, by
  /// operand and result type, so that each is built once.
  DenseMap<std::pair<Value, Type>, Value> built;
  DenseMap<std::pair<Value, Type>, Value> builtInLoop;
  bool inLoop = false;

  template <class Op> Value buildOnce(Value input, CiphertextType type);
};

} // namespace weft::ckks

#endif // WEFT_LIB_DIALECT_CKKS_TRANSFORMS_LEVELS_LEVELBUILDER_H
