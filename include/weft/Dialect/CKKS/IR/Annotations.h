// The attributes that describe a function's arguments and results.

#ifndef WEFT_DIALECT_CKKS_IR_ANNOTATIONS_H
#define WEFT_DIALECT_CKKS_IR_ANNOTATIONS_H

#include "mlir/IR/Builders.h"
#include "weft/Support/LLVM.h"
#include "weft/contract/Signature.h"

#include <optional>

namespace weft {

/// Marks an encrypted argument.
constexpr StringLiteral kSecretAttr = "secret.secret";
/// `[low, high]`. On an argument, encryption refuses elements outside it. On an
/// operation, the user promises that the result stays within it.
constexpr StringLiteral kRangeAttr = "he.range";
/// Beside an `he.range` that `--he-prepare` has written: it needs no guard.
constexpr StringLiteral kProvedAttr = "he.proved";
/// On an argument: a name for each index of its last dimension, like the header
/// of a CSV file.
constexpr StringLiteral kColumnsAttr = "he.columns";
/// On an argument: a number that all of its elements are multiples of, such as
/// 1 for integers or 0.01 for prices.
constexpr StringLiteral kResolutionAttr = "he.resolution";
/// On an argument or a result: its first dimension counts the rows of a batch,
/// which are all alike. Samples are then given as rows.
constexpr StringLiteral kBatchAttr = "he.batch";
/// On a result: the name of a function that the client applies to it.
constexpr StringLiteral kFinishAttr = "he.finish";
/// On an argument, from calibration: a range for each index along one axis, as
/// `{axis = 1, ranges = array<f64: low, high, low, high, ...>}`.
constexpr StringLiteral kFeaturesAttr = "ckks.features";
/// On an argument whose last dimension holds one-hot vectors, which encryption
/// makes of whole numbers: the `he.range` and the other attributes of those
/// numbers, as a dictionary. See weft/contract/OneHot.h.
constexpr StringLiteral kOneHotAttr = "ckks.one_hot";
/// Marks a ciphertext argument or result whose slots are complex.
constexpr StringLiteral kComplexAttr = "he.complex";
/// The shape of the tensor that a ciphertext holds. By default the tensor fills
/// the first slots in row-major order, and the others are zero. A ciphertext
/// without this attribute holds a vector of all its slots.
constexpr StringLiteral kShapeAttr = "he.shape";
/// With `he.shape`: an affine map from a slot to the indices of the element
/// that it holds. So `(s) -> (s mod 4, s floordiv 4)` stores a matrix of 4 rows
/// by columns. A slot is zero if an index is out of bounds, or if the map has
/// extra results and one of them is not zero.
constexpr StringLiteral kLayoutAttr = "he.layout";
/// With `he.shape`: the tensor is spread over this many ciphertexts of one
/// size, whose slots are numbered end to end. The attributes go on the first of
/// them, and the others follow it as arguments or results.
constexpr StringLiteral kPartsAttr = "he.parts";
/// On a result: the promise that the slots without an element are zero, as an
/// argument's are, and that all copies of an element are equal. Decryption
/// checks it.
constexpr StringLiteral kPackedAttr = "he.packed";
/// HEIR's attributes on a non-linear operation: the promised range of its first
/// operand, and the degree of the polynomial that approximates it.
constexpr StringLiteral kDomainLowerAttr = "domain_lower";
constexpr StringLiteral kDomainUpperAttr = "domain_upper";
constexpr StringLiteral kDegreeAttr = "degree";

struct Range {
  double low = -1;
  double high = 1;

  /// Fails unless the attribute is two finite numbers in order.
  static std::optional<Range> fromAttr(Attribute attr);
  ArrayAttr toAttr(Builder builder) const;

  double bound() const { return std::max(-low, high); }
  /// Widens the range to round numbers: [-0.3, 5.2] becomes [-1, 6]. The ends
  /// become multiples of a power of two between an eighth and a quarter of the
  /// bound. A client sees ranges, and exact ends would tell it about the
  /// weights or samples behind them.
  Range roundOutwards() const;
};

/// None unless the attribute is a valid `he.finish`.
std::optional<rt::Finish> parseFinish(Attribute attr);

/// Picks `he.columns`, `he.resolution`, `he.batch`, `he.finish`,
/// `ckks.features` and `ckks.one_hot` out of the attributes of an argument or a
/// result. Null if it has none of them.
DictionaryAttr getElementAttrs(DictionaryAttr attrs);
/// Copies what those say from `attrs`, which may be null, into `spec`.
void describeElements(DictionaryAttr attrs, rt::TensorSpec &spec);
/// The input that the user gives for an argument of `shape` with the attributes
/// `attrs`, which may be null. None unless they have a valid `ckks.one_hot`.
std::optional<rt::TensorSpec> describeOneHot(DictionaryAttr attrs,
                                             ArrayRef<int64_t> shape);
/// The value of a `ckks.features` attribute.
DictionaryAttr getFeaturesAttr(Builder builder, unsigned axis,
                               ArrayRef<Range> ranges);

} // namespace weft

#endif // WEFT_DIALECT_CKKS_IR_ANNOTATIONS_H
