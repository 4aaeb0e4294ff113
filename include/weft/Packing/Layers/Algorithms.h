// The ways to compute a contraction on ciphertexts, with their costs.

#ifndef WEFT_PACKING_LAYERS_ALGORITHMS_H
#define WEFT_PACKING_LAYERS_ALGORITHMS_H

#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "weft/Packing/Layers/BlockMatrix.h"
#include "weft/Packing/Layers/DigitSplit.h"

namespace weft::packing {

struct LayerPrice {
  /// In the unit of `LayerCosts`, with the cost of the levels.
  double cost = 0;
  /// The multiplicative depth.
  unsigned depth = 0;
  /// About how many operations on ciphertexts there are.
  size_t operations = 0;
};

/// A way to compute one contraction between given layouts. Each leaves zeros in
/// the padding of its result.
class PackingAlgorithm {
public:
  virtual ~PackingAlgorithm() = default;

  /// The cheapest algorithm, or null if all are beyond the limits. The weights
  /// of `contraction` must outlive it.
  static std::unique_ptr<PackingAlgorithm>
  choose(const packed::Contraction &contraction, packed::TensorType input,
         packed::TensorType output, const LayerCosts &costs,
         MatrixLimits limits = {});

  /// Writes ckks operations on the input's ciphertexts, and returns the
  /// output's. `split` must be one for `offsets`.
  virtual SmallVector<Value> lower(ImplicitLocOpBuilder &builder,
                                   ValueRange inputs,
                                   const DigitSplit &split) const = 0;

  LayerPrice price;
  LayerOffsets offsets;
};

} // namespace weft::packing

#endif // WEFT_PACKING_LAYERS_ALGORITHMS_H
