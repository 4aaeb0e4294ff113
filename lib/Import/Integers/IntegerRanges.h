// Bounds the integers of a source program, with one interval for each tensor.

#ifndef WEFT_LIB_IMPORT_INTEGERS_INTEGERRANGES_H
#define WEFT_LIB_IMPORT_INTEGERS_INTEGERRANGES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Analysis/Dependence.h"
#include "weft/Analysis/Intervals.h"

namespace weft {

/// Doubles hold every integer up to this.
constexpr double kMostExact = 0x1p53;

/// Whether `value` holds indices, or integers of more than one bit.
bool holdsWideIntegers(Value value);

/// The multiple of 2^width that takes the low end of `range` into `type`, the
/// range of an integer type.
double getWrap(Interval range, Interval type);

/// How many of the first operands of a `tensor` operation give its elements.
/// The others are indices and sizes.
unsigned countDataOperands(Operation *op);

/// An integer that depends on an argument is computed as a real number, which
/// never wraps. So its interval may leave its type: the `i8` sum of 100 and 100
/// is 200 here. All other integers are bounded as signed numbers.
class IntegerRanges {
public:
  /// Arguments take their intervals from `he.range`.
  IntegerRanges(func::FuncOp function, const Dependence &unknowns);

  Interval get(Value value) const;

private:
  /// A value that a loop or a reduction carries from one step to the next.
  struct Carried {
    BlockArgument argument;
    Value initial, yielded;
    double steps;
  };

  void set(Value value, Interval range);
  void visit(Block &block);
  void visit(Operation *op);
  void visitLoop(Operation *loop);
  void visitStructured(Operation *op);
  void iterate(Block &body, ArrayRef<Carried> carried);
  Interval evaluate(Operation *op) const;

  const Dependence &unknowns;
  DenseMap<Value, Interval> ranges;
};

} // namespace weft

#endif // WEFT_LIB_IMPORT_INTEGERS_INTEGERRANGES_H
