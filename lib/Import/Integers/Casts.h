// Converts between integers, truth values and the real numbers that stand for
// them. Each function takes scalars or tensors, and does nothing to a value
// that has the wanted type.

#ifndef WEFT_LIB_IMPORT_INTEGERS_CASTS_H
#define WEFT_LIB_IMPORT_INTEGERS_CASTS_H

#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "weft/Support/LLVM.h"

namespace weft {

/// `f64`, in the shape of `type`.
Type toRealType(Type type);

/// `value` as a real number. It may be one already, a truth value, or an
/// integer that is known at compile time.
Value toReal(ImplicitLocOpBuilder &b, Value value, bool isUnsigned);

/// A real number that is exactly 0 or 1, as a truth value.
Value toTruth(ImplicitLocOpBuilder &b, Value value);

/// Extends or truncates floats to `type`.
Value convertFloats(ImplicitLocOpBuilder &b, Value value, Type type);

} // namespace weft

#endif // WEFT_LIB_IMPORT_INTEGERS_CASTS_H
