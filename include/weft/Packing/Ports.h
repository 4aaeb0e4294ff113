// Records the shapes, layouts and ranges of a tensor program's arguments and
// results as attributes, since packing replaces their types.

#ifndef WEFT_PACKING_PORTS_H
#define WEFT_PACKING_PORTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Packing/Layouts.h"
#include "weft/contract/Formula.h"

namespace weft::packing {

/// Widens the range of each float argument to include its bounds as rounded to
/// the argument's type. The f32 or f16 nearest to a bound such as 0.1 may lie
/// just beyond it.
void widenRangesToTypes(func::FuncOp function);

/// Records the arguments that are not secret, if there are any, with the
/// formula over them.
void describePublicArguments(func::FuncOp function, const rt::Formula &formula);

/// Gives `function` the type and attributes that match its new `body`, which
/// takes and returns ciphertexts in the layouts `inputs` and `outputs`.
/// `formula` is the formula over its public arguments, if it has any.
/// `function` must still have its old body.
void describePorts(func::FuncOp function, Region &body, ArrayRef<Layout> inputs,
                   ArrayRef<Layout> outputs, const rt::Formula &formula = {});

} // namespace weft::packing

#endif // WEFT_PACKING_PORTS_H
