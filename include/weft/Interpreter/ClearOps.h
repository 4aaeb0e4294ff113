// What the operations of a source program do to clear tensors.

#ifndef WEFT_INTERPRETER_CLEAROPS_H
#define WEFT_INTERPRETER_CLEAROPS_H

#include "weft/Analysis/Intervals.h"
#include "weft/Dialect/CKKS/IR/Slots.h"
#include "weft/Interpreter/StridedBox.h"
#include "llvm/ADT/FloatingPointMode.h"

namespace weft {

/// The elements of a scalar or a tensor, in row-major order. Only one of the
/// two lists is used, depending on the element type.
struct ClearValue {
  Slots floats;
  /// Integers of any width, sign-extended to 64 bits.
  std::vector<int64_t> integers;

  static ClearValue getZeros(Value like);
  /// The value of a scalar or dense attribute. None for any other attribute.
  static std::optional<ClearValue> fromAttr(Attribute attr);
  TypedAttr toAttr(Type type) const;

  size_t size() const { return floats.size() + integers.size(); }
  ClearValue gather(ArrayRef<uint32_t> positions) const;
  /// Overwrites the elements at `positions` with those of `from`, in order. If
  /// `from` has a single element, it is broadcast.
  void scatter(ArrayRef<uint32_t> positions, const ClearValue &from);
  /// The elements at `count` points of `box`, from point number `begin` on.
  ClearValue gather(const StridedBox &box, int64_t begin, int64_t count) const;
  /// Overwrites the elements at `count` points of `box`, from point number
  /// `begin` on. If `from` has a single element, it is broadcast.
  void scatter(const StridedBox &box, int64_t begin, int64_t count,
               const ClearValue &from);
  void append(const ClearValue &from, size_t position) {
    if (from.floats.empty())
      integers.push_back(from.integers[position]);
    else
      floats.push_back(from.floats[position]);
  }
};

/// Rounds `number` to the element type of `type`, such as `f32`.
Complex
roundToType(Type type, Complex number,
            llvm::RoundingMode mode = llvm::RoundingMode::NearestTiesToEven);

using ClearValues = DenseMap<Value, ClearValue>;

/// The shape of a tensor. It is empty for a scalar.
ArrayRef<int64_t> getShape(Value value);
size_t getSize(Value value);
bool holdsIntegers(Value value);
/// The bits of each element. An index has 64.
unsigned getWidth(Value value);
/// The values that an integer type has, as a signed or an unsigned number.
Interval getTypeRange(Type type, bool isUnsigned = false);

/// Reads a `dense_resource` constant. Fails, with a diagnostic, if its data is
/// missing or has the wrong size.
FailureOr<DenseElementsAttr> loadResource(Location loc,
                                          DenseResourceElementsAttr resource);

/// Whether `op` is a well-formed `tensor_ext.rotate` of HEIR, which rotates to
/// the left along the last dimension.
bool isRotation(Operation *op);
/// The dimension of a well-formed `linalg.softmax`, or of HEIR's
/// `math_ext.softmax`. None for any other operation.
std::optional<int64_t> getSoftmaxDimension(Operation *op);
/// Whether `op` is a `tensor.generate`, or a `tensor.pad` whose padding depends
/// on its indices.
bool generatesElements(Operation *op);

/// If `op` is an `arith.select` or a `ckks.pick` with one known condition or
/// index, the operand that it chooses. Otherwise null.
Value getChoice(Operation *op, const ClearValues &values);

/// The result of an operation that runs no region, in double precision. Fails,
/// with a diagnostic, if Weft does not support it or it is undefined.
FailureOr<ClearValue> evaluateInClear(Operation *op, const ClearValues &values);

/// The error for an operation that Weft does not support.
InFlightDiagnostic emitUnsupported(Operation *op);

} // namespace weft

#endif // WEFT_INTERPRETER_CLEAROPS_H
