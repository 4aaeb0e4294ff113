// The levels, bootstraps and time of each layer of a program. Operations keep
// the location of the layer that they come from, so each is counted for the
// layer that has its location.

#ifndef WEFT_PIPELINES_LAYERREPORT_H
#define WEFT_PIPELINES_LAYERREPORT_H

#include "weft/Cost/ProgramStatistics.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace weft {

/// Follows one compilation: call each `read` function once, in this order.
class LayerReport {
public:
  struct Row {
    /// The kinds of `packed` operation at this location, and the last one's
    /// result.
    llvm::SetVector<StringRef> operations;
    Type result;
    /// The levels of the layer's results, without those of its bootstraps.
    unsigned highest = 0;
    unsigned lowest = UINT_MAX;
    uint64_t bootstraps = 0;
    /// In milliseconds.
    double time = 0;
    double bootstrapTime = 0;
  };

  /// Notes the layers of a function in the packed dialect. For a program that
  /// has no such form, each location of its `ckks` operations is a layer.
  void readLayers(func::FuncOp function);
  /// Notes the levels and the bootstraps of `ckks` IR, and marks the locations
  /// of the bootstraps for `readTimes`.
  void readLevels(ModuleOp module);
  /// Shares the predicted time out to the layers, by the work of their kernels.
  void readTimes(const rns::LoweredProgram &program);

  /// Prints the table of --he-report, if `readLayers` was called.
  void print(raw_ostream &os) const;

  llvm::MapVector<Location, Row> rows;
  /// Whatever belongs to no layer, such as the guard's last steps.
  Row other;

private:
  Row &getRow(Location loc);

  bool isPacked = false;
};

} // namespace weft

#endif // WEFT_PIPELINES_LAYERREPORT_H
