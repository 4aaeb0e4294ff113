// The table of layers that --he-report prints for a program that is packed a
// layer at a time. Operations keep the location of the layer that they come
// from, so each is counted for the layer that has its location.

#ifndef WEFT_LIB_PIPELINES_LAYERREPORT_H
#define WEFT_LIB_PIPELINES_LAYERREPORT_H

#include "weft/Cost/ProgramStatistics.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace weft {

/// Follows one compilation: call each function once, in this order.
class LayerReport {
public:
  /// Asks the conversion to `ckks` to record the layers of the source.
  static void request(ModuleOp source);
  /// Notes the layers, with their levels and bootstraps, in `ckks` IR.
  void readLevels(ModuleOp module);
  /// Shares the predicted time out to the layers, by the work of their kernels.
  /// It prints nothing if the program has no layers.
  void print(const rns::LoweredProgram &program, raw_ostream &os);

private:
  struct Row {
    /// The kinds of layer at this location, and the last one's result.
    llvm::SetVector<StringRef> operations;
    Type result;
    /// The levels of the layer's results, without those of its bootstraps.
    unsigned highest = 0;
    unsigned lowest = UINT_MAX;
    uint64_t bootstraps = 0;
    double time = 0;
    double bootstrapTime = 0;
  };

  Row &getRow(Location loc);
  void addTimes(const rns::LoweredProgram &program);

  llvm::MapVector<Location, Row> rows;
  /// Whatever belongs to no layer, such as the guard's last steps.
  Row other;
};

} // namespace weft

#endif // WEFT_LIB_PIPELINES_LAYERREPORT_H
