// Finds the values that are a known function of one element of an argument.
//
// For an argument x of whole numbers from -2 to 1, each element of
//
//   y = transpose(x < 0 ? x + 2 : x)
//
// is an entry of the table [0, 1, 0, 1], which one element of x picks.

#ifndef WEFT_LIB_IMPORT_INTEGERS_LOOKUPS_H
#define WEFT_LIB_IMPORT_INTEGERS_LOOKUPS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "weft/Analysis/Dependence.h"
#include "weft/Interpreter/ClearOps.h"
#include "llvm/ADT/MapVector.h"

namespace weft {

/// The `count` whole numbers from `first` on.
struct WholeRange {
  int64_t first;
  int64_t count;
};

/// Arguments of a function, and the numbers that their elements may be.
using WholeArguments = llvm::SmallMapVector<BlockArgument, WholeRange, 2>;

struct Lookup {
  /// Null for a constant whose elements are all equal. Its table has one entry.
  BlockArgument argument;
  /// The argument, or the last value on the way from it whose elements were
  /// moved. Lookups with the same source read the same elements of the
  /// argument, so an element-wise operation can combine them.
  Value source;
  /// What an element is, for each number that the argument's element may be.
  ClearValue table;
};

/// It remembers its answers, so an operation may change only after the last
/// question about the values that depend on it.
class Lookups {
public:
  Lookups(func::FuncOp function, const WholeArguments &arguments);

  /// None unless `value` is a lookup by one of the arguments.
  std::optional<Lookup> find(Value value);
  /// Whether `value` depends on no argument at all.
  bool isKnown(Value value) const { return !unknowns.contains(value); }

  /// For a lookup, builds indices of its shape, known at compile time. Each is
  /// the row-major position of the argument's element that is read there.
  Value buildPositions(Value value);

private:
  /// Like `find`, but for constants too.
  std::optional<Lookup> trace(Value value);
  std::optional<Lookup> traceArgument(BlockArgument argument) const;
  std::optional<Lookup> traceInput(linalg::LinalgOp op, BlockArgument element);
  std::optional<Lookup> traceResult(linalg::LinalgOp op, OpResult result);
  std::optional<Lookup> traceOperation(Operation *op);
  std::optional<Lookup> tabulate(Operation *op, ValueRange operands,
                                 ClearValues values);

  const WholeArguments &arguments;
  Dependence unknowns;
  DenseMap<Value, std::optional<Lookup>> traced;
};

} // namespace weft

#endif // WEFT_LIB_IMPORT_INTEGERS_LOOKUPS_H
