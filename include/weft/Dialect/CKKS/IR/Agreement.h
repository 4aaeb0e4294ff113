// What `--agreement` decides, as it stands in IR for later passes.

#ifndef WEFT_DIALECT_CKKS_IR_AGREEMENT_H
#define WEFT_DIALECT_CKKS_IR_AGREEMENT_H

#include "mlir/IR/Builders.h"
#include "weft/Support/LLVM.h"

#include <optional>

namespace weft::ckks {

/// On a map, `array<f64: low, high, c0, c1, ...>`: the Chebyshev series on
/// [low, high] that is to replace it.
constexpr StringLiteral kSeriesAttr = "ckks.series";

/// Whether `numbers` are the value of a `ckks.series`.
bool isSeries(ArrayRef<double> numbers);

/// An attribute of a classifier's function.
struct Agreement {
  static constexpr StringLiteral kAttrName = "ckks.agreement";

  /// The share of unseen inputs that must get the clear model's class, and the
  /// share that is expected to.
  double target = 0;
  double expected = 0;
  /// The precision to plan for.
  unsigned precision = 0;
  /// If the maps have their series: the unit of that precision in the first
  /// result, and for each result a bound on the error that the series cause.
  double unit = 0;
  SmallVector<double> errors{};

  /// None if `attr` is null or malformed.
  static std::optional<Agreement> fromAttr(Attribute attr);
  static std::optional<Agreement> lookup(Operation *function);
  void store(Operation *function) const;
};

} // namespace weft::ckks

#endif // WEFT_DIALECT_CKKS_IR_AGREEMENT_H
