// The lowering of one tensor operation on secrets.

#ifndef WEFT_LIB_CONVERSION_TENSORTOCKKS_PACKOPERATION_H
#define WEFT_LIB_CONVERSION_TENSORTOCKKS_PACKOPERATION_H

#include "PackedBuilder.h"
#include "weft/Interpreter/ClearOps.h"

namespace weft {

/// `get` gives the floats that `op` reads, and `known` also its indices.
FailureOr<Packed> packOperation(PackedBuilder &builder, Operation *op,
                                function_ref<Packed(Value)> get,
                                const ClearValues &known);

} // namespace weft

#endif // WEFT_LIB_CONVERSION_TENSORTOCKKS_PACKOPERATION_H
