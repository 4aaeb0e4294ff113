// Has the client encrypt an argument of secret indices as one-hot vectors. In
// an embedding, with hot[t, k] = (x[t] == k) from the client,
//
//   y[t, c] = table[x[t], c]
//
// is a matrix product, which takes one level and no comparison:
//
//   y[t, c] = sum over k of hot[t, k] * table[k, c]

#ifndef WEFT_LIB_IMPORT_INTEGERS_ONEHOTARGUMENTS_H
#define WEFT_LIB_IMPORT_INTEGERS_ONEHOTARGUMENTS_H

#include "Lookups.h"

namespace weft {

class OneHotArguments {
public:
  /// Chooses the arguments for which that is cheaper than comparisons. Until
  /// `replaceIndices`, the function takes both their indices and their vectors.
  explicit OneHotArguments(func::FuncOp function);

  /// Rewrites the reads at those indices, and the tests of their equality with
  /// known numbers, to use the vectors.
  LogicalResult rewriteSelections();

  /// Removes the arguments of indices, which must be real numbers by now. Any
  /// that are still used are computed from their vectors.
  void replaceIndices();

private:
  LogicalResult rewriteRead(OpOperand &index, Lookups &lookups);
  void rewriteEquality(OpOperand &side, Lookups &lookups);

  func::FuncOp function;
  WholeArguments chosen;
};

} // namespace weft

#endif // WEFT_LIB_IMPORT_INTEGERS_ONEHOTARGUMENTS_H
