// Runs a function of the packed dialect on clear tensors, forwards for its
// values and backwards for their gradients.

#ifndef WEFT_INTERPRETER_LAYERINTERPRETER_H
#define WEFT_INTERPRETER_LAYERINTERPRETER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Dialect/CKKS/IR/Samples.h"
#include "weft/Dialect/Packed/IR/PackedOps.h"
#include "weft/contract/Formula.h"

#include <memory>

namespace weft::packed {

/// Layouts and promises play no part. Several threads may share an interpreter.
class LayerInterpreter {
public:
  /// A tensor's elements, in row-major order.
  using Elements = std::vector<double>;
  using Tensors = DenseMap<Value, Elements>;
  /// Turns the elements of a map's operand into those of its result.
  using MapRule = function_ref<void(MapOp, MutableArrayRef<double>)>;

  /// Fails, with a diagnostic, unless the function is made of layers.
  static FailureOr<LayerInterpreter> create(func::FuncOp function);

  /// The function's calibration samples. Empty if it has none.
  const ckks::Samples &getSamples() const { return samples; }

  /// Every tensor that the function computes from `inputs`. Without `applyMap`,
  /// each map applies its formula.
  Tensors run(ArrayRef<Slots> inputs, MapRule applyMap = nullptr) const;

  /// The gradient of `seed` . `output` with respect to each tensor that it
  /// depends on, at the `values` of a run.
  Tensors getGradients(const Tensors &values, Value output,
                       Elements seed) const;

  /// Calls `visit` with each index below `count`: on several threads at once,
  /// if so many runs of the function are worth that.
  void forEachRun(size_t count, function_ref<void(size_t)> visit) const;

private:
  class LinearLayer;

  LayerInterpreter(func::FuncOp function, SmallVector<ckks::Port, 0> ports);

  /// The elements of a constant, or those that a `ckks.public` has in a run.
  const Elements &getPublic(Value value, const Tensors &values) const;

  Block *body;
  SmallVector<ckks::Port, 0> ports;
  ckks::Samples samples;
  rt::Formula publicFormula;
  Tensors constants;
  /// For each `packed.contract`, its product.
  DenseMap<Operation *, std::shared_ptr<const LinearLayer>> products;
  /// The multiply-adds of one run.
  double work = 0;
};

} // namespace weft::packed

#endif // WEFT_INTERPRETER_LAYERINTERPRETER_H
