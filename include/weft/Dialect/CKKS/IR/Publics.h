// Public arguments, which the evaluator is given in the clear, and the
// plaintexts that depend on them.
//
// For x * exp(w) with a public w, the compiler cannot know the plaintext. So
// the function carries one scalar formula, with a step for each exp(w[i]), and
// a `ckks.public` lists the step that gives each slot. The evaluator runs the
// formula once it has w.

#ifndef WEFT_DIALECT_CKKS_IR_PUBLICS_H
#define WEFT_DIALECT_CKKS_IR_PUBLICS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/contract/Formula.h"

namespace weft::ckks {

struct PublicArgument {
  /// The index among all arguments of the source function, secret or public.
  unsigned position;
  SmallVector<int64_t> shape;
  Range range;
  /// The argument's attributes from `getElementAttrs`.
  DictionaryAttr elementAttrs;
};

/// Records the public arguments and their formula as the function's
/// `ckks.publics`. The formula's inputs are the arguments' row-major elements,
/// end to end. Its step 0 must be the constant 0, and it may have steps that
/// nothing uses.
void setPublics(func::FuncOp function, ArrayRef<PublicArgument> arguments,
                const rt::Formula &formula);

/// Builds a `ckks.public` whose elements are the values of these `steps` of the
/// function's formula. It is a vector unless `shape` is given, as it is for the
/// diagonals of a linear transform.
Value createPublicSlots(OpBuilder &builder, Location loc,
                        ArrayRef<uint32_t> steps,
                        std::optional<ArrayRef<int64_t>> shape = std::nullopt);

/// Builds a `ckks.tiles`, or a `ckks.public` if the tiles' values are steps.
Value createTiles(OpBuilder &builder, Location loc, const rt::Tiles &tiles,
                  bool holdsPublicSteps);
/// The tiles of either. Null if `plain` has none.
TilesAttr getTiles(Value plain);

/// The formula that `setPublics` gave the function. It is empty if the function
/// has no public argument.
rt::Formula getPublicFormula(func::FuncOp function);

/// The formula step of each element of a `ckks.public`. Empty if `plain` is any
/// other value.
std::vector<uint32_t> getPublicSteps(Value plain);
/// The same steps, in any order and perhaps with fewer repeats.
std::vector<uint32_t> getUsedPublicSteps(Value plain);

/// Whether the evaluator can encode `plain`: it must be a `ckks.public`, or a
/// constant of real or complex numbers.
bool isEncodable(Value plain);

} // namespace weft::ckks

#endif // WEFT_DIALECT_CKKS_IR_PUBLICS_H
