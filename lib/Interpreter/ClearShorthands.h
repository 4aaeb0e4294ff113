// Operations that `--he-prepare` expands, computed from their definitions, so
// that the clear interpreter can check the expansions.

#ifndef WEFT_LIB_INTERPRETER_CLEARSHORTHANDS_H
#define WEFT_LIB_INTERPRETER_CLEARSHORTHANDS_H

#include "weft/Interpreter/ClearOps.h"

namespace weft {

ClearValue evaluateRotation(Operation *op, const ClearValues &values);
ClearValue evaluateSoftmax(Operation *op, const ClearValues &values);
/// For `he.sort` and `he.argsort`.
ClearValue evaluateSort(Operation *op, const ClearValues &values);

} // namespace weft

#endif // WEFT_LIB_INTERPRETER_CLEARSHORTHANDS_H
