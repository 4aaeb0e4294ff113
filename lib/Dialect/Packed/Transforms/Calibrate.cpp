// --packed-calibrate: promises the ranges that tensors reach on the samples.

#include "weft/Approximation/Layers.h"
#include "weft/Dialect/Packed/Transforms/Passes.h"

namespace weft::packed {

#define GEN_PASS_DEF_PACKEDCALIBRATE
#include "weft/Dialect/Packed/Transforms/Passes.h.inc"

namespace {
struct CalibratePass : impl::PackedCalibrateBase<CalibratePass> {
  using Base::Base;

  void runOnOperation() override {
    if ((agreement != 0 && failed(checkAgreement(getOperation(), agreement))) ||
        failed(calibrateLayers(getOperation(), agreement)))
      signalPassFailure();
  }
};
} // namespace

} // namespace weft::packed
