// Finds each softmax, log-softmax and log-sum-exp, and writes it in a form that
// suits encryption and its range. None subtracts the maximum, as frameworks do,
// since that would cost more than all the rest.

#ifndef WEFT_LIB_IMPORT_SOFTMAX_SOFTMAX_H
#define WEFT_LIB_IMPORT_SOFTMAX_SOFTMAX_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Analysis/Dependence.h"

#include <complex>

namespace weft {

struct Softmax {
  enum class Kind { Softmax, LogSoftmax, LogSumExp };

  Kind kind;
  Value scores;
  uint64_t dimension;
  /// The value that the source computes. It may have any shape that holds the
  /// elements in order.
  Value result;
};

/// Those that are operations of their own, and those of secrets that are
/// written out. Each comes after any that it reads.
SmallVector<Softmax> findSoftmaxes(func::FuncOp function,
                                   const Dependence &secrets);

/// The log of the sum of the exponentials in each row of `scores`.
std::vector<double> getLogSumExps(const Softmax &softmax,
                                  ArrayRef<std::complex<double>> scores);

/// The arguments must have their ranges, and the function its samples.
void expandSoftmaxes(func::FuncOp function);

} // namespace weft

#endif // WEFT_LIB_IMPORT_SOFTMAX_SOFTMAX_H
