// Finds the source line where known inputs lose their precision.

#ifndef WEFT_LIB_COMPILER_ACCURACY_H
#define WEFT_LIB_COMPILER_ACCURACY_H

#include "mlir/IR/BuiltinOps.h"
#include "weft/Approximation/Approximation.h"
#include "weft/Interpreter/Simulator.h"
#include "weft/Pipelines/Pipeline.h"

namespace weft {

/// Handles inputs on which the polynomials are too far from the true functions.
class Refiner {
public:
  /// Raises the pipeline's extra bits until the inputs' results would have its
  /// precision, with no comparison near a tie. Fails if no bits would do.
  LogicalResult refine(func::FuncOp entry, ArrayRef<Slots> inputs,
                       PipelineOptions &pipeline);

  /// Attaches a note, to a diagnostic of a later compilation, at the operation
  /// that made `refine` ask for more bits.
  void explain(Diagnostic &diagnostic) const;

private:
  std::optional<Location> culprit;
  bool hasGuessed = false;
};

/// Simulates a `ckks` function with levels. Returns each source line that the
/// results depend on, in order, with the relative error of its last value.
SmallVector<std::pair<Location, double>>
followNoise(func::FuncOp function, ArrayRef<Slots> inputs,
            ckks::SimulationOptions options);

/// The line of `followNoise` at which the error grows by the largest factor.
Location findNoisiest(func::FuncOp function, ArrayRef<Slots> inputs,
                      ckks::SimulationOptions options);

} // namespace weft

#endif // WEFT_LIB_COMPILER_ACCURACY_H
