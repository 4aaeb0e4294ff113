// The scales and moduli that a bootstrap needs for a given precision. The
// *bootstrapping levels* are those above the program's own, which a bootstrap
// consumes after ModRaise:
//
//   top      CoeffsToSlots                     bootstrapping levels
//            EvalMod
//            SlotsToCoeffs (standard order)
//            ...                               the program's levels
//            SlotsToCoeffs (slim order)        bottom levels
//   level 0  ModRaise starts here

#ifndef WEFT_PARAMS_BOOTSTRAPSCALES_H
#define WEFT_PARAMS_BOOTSTRAPSCALES_H

#include "weft/Params/Bootstrap.h"
#include "weft/Params/LevelChain.h"

#include <cmath>

namespace weft {

/// ModRaise turns a coefficient m into m + q_0 I, for a small integer I, the
/// *overflow*. This is K, the bound on |I|.
constexpr unsigned kOverflowBound = 16;
/// The levels that EvalMod's cosine polynomial, of degree 2 K - 2, consumes.
constexpr unsigned kCosineLevels = 5;
/// EvalMod's cosine is shifted to peak here, so that the double-angle steps
/// after it end in a sine.
constexpr double kCosineCentre = 0.25 / kOverflowBound;

/// The highest precision for which `BootstrapScales::isReachable` holds, in the
/// slim order.
constexpr unsigned kMaxBootstrapBits = 29;

/// -log2 of a bound on the chance that a bootstrap fails, because the overflow
/// of some coefficient reaches `kOverflowBound`.
unsigned getFailureBits(unsigned logN);

/// log2 of level 0's modulus over the bound on the message, for a bootstrap
/// with a precision of `bits`.
double getMessageRatioBits(unsigned bits);

/// The layers [first, end) of the DFT that stage number `stage` of `stages`
/// does. Both are numbered from the coefficients' side.
std::pair<unsigned, unsigned> getStageLayers(uint32_t slots, unsigned stages,
                                             unsigned stage);

/// log2 of bound times scale, over all bootstraps of a program: the largest at
/// any input, and the smallest at any output.
struct BootstrapSizes {
  double input = 0;
  double output = INFINITY;

  void merge(BootstrapSizes other) {
    input = std::max(input, other.input);
    output = std::min(output, other.output);
  }
};

/// The scale of each part of a bootstrap: the least at which that part's noise,
/// once later parts have amplified it, stays within `shape.bits`. Scales and
/// moduli are held as their log2.
struct BootstrapScales {
  BootstrapScales(const BootstrapShape &shape, unsigned logN);

  /// The scales of a stage's input ciphertext and of its plaintext diagonals.
  struct TransformStage {
    double input;
    double plain;
  };

  BootstrapShape shape;
  unsigned logN;
  /// The message ratio: level 0's modulus over the bound on the encoded
  /// message. It is large enough for the sine to be nearly linear even if one
  /// coefficient reaches the bound.
  double ratio;
  /// The least size at level 0 of the bound on the encoded message. Below it,
  /// the noise of a key switch would spoil the precision.
  double bottom;
  /// The double-angle steps that follow EvalMod's cosine.
  unsigned doubleAngles;
  /// The stages of CoeffsToSlots and of SlotsToCoeffs, in the order in which
  /// they run. A stage's scale is relative to the result of the whole
  /// transform, so it leaves out the growth that later stages cause.
  SmallVector<TransformStage> toSlots;
  SmallVector<TransformStage> toCoefficients;
  /// The scale of the input of each level of EvalMod.
  SmallVector<double> evalMod;

  /// Whether the precision is within reach, given that the cosine's
  /// coefficients and the DFT's diagonals are only doubles.
  bool isReachable() const;
  /// Whether an even polynomial is close enough to the cosine. It has half the
  /// terms.
  bool hasEvenCosine() const;
  /// The Chebyshev coefficients of EvalMod's cosine. Its variable is u, a slot
  /// divided by `kOverflowBound`. If `hasEvenCosine`, it is T_2(u -
  /// kCosineCentre) instead.
  ArrayRef<double> getCosine() const;

  /// The bits of modulus that each level adds, from level 0 up to the level at
  /// which a bootstrap starts.
  SmallVector<double> getBottomLevelBits(BootstrapSizes sizes) const;
  /// The bits of modulus that each bootstrapping level adds, from the lowest
  /// up. `modulus` is log2 of level 0's modulus.
  SmallVector<double> getBootstrapLevelBits(BootstrapSizes sizes,
                                            double modulus) const;

private:
  /// -log2 of the noise that one part may add, relative to level 0's modulus.
  double sineBits;
};

/// Bootstrapping levels for a bootstrap that ends at the level `target`, below
/// the program's `top`. They use the primes of the plan's `bootstrapLevels`,
/// and so its keys, and each adds at least the bits in `steps`. Returns
/// `bootstrapLevels` itself if no such levels exist.
SmallVector<Basis> lowerBootstrapLevels(ArrayRef<uint64_t> primes, BasisRef top,
                                        ArrayRef<Basis> bootstrapLevels,
                                        BasisRef target,
                                        ArrayRef<double> steps);

} // namespace weft

#endif // WEFT_PARAMS_BOOTSTRAPSCALES_H
