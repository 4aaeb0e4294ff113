// Arithmetic on tensors that are packed into ciphertexts.

#ifndef WEFT_LIB_CONVERSION_TENSORTOCKKS_PACKEDBUILDER_H
#define WEFT_LIB_CONVERSION_TENSORTOCKKS_PACKEDBUILDER_H

#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "weft/Support/Slots.h"

namespace weft {

/// A tensor's row-major elements: in the first slots of a ciphertext, whose
/// other slots are zero, or else known.
struct Packed {
  Value ciphertext;
  ArrayRef<Complex> known;

  bool isSecret() const { return ciphertext != nullptr; }
};

/// Of the two operands of each function, one at least is secret. The operations
/// written depend on no known element, so that a loop's iterations are alike.
class PackedBuilder : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  /// The ciphertext type that holds `size` elements.
  Type getPackedType(size_t size);
  /// A known tensor becomes a ciphertext that hides nothing.
  Value toCiphertext(const Packed &x);

  /// `size` copies of a secret scalar.
  Packed broadcast(Value scalar, size_t size);
  Packed negate(const Packed &x);
  Packed add(const Packed &lhs, const Packed &rhs);
  Packed subtract(const Packed &lhs, const Packed &rhs);
  Packed multiply(const Packed &lhs, const Packed &rhs);
  Packed dot(const Packed &lhs, const Packed &rhs);
  /// The product of a known row-major matrix with a secret vector.
  Packed matvec(ArrayRef<Complex> matrix, size_t rows, Value vector);
  /// The elements of a secret at the given positions.
  FailureOr<Packed> gather(Value source, ArrayRef<int64_t> positions);

private:
  Value pad(Slots elements, Value like);
};

} // namespace weft

#endif // WEFT_LIB_CONVERSION_TENSORTOCKKS_PACKEDBUILDER_H
