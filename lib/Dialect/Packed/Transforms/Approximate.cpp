// --packed-approximate: gives each activation of a classifier its polynomial.

#include "weft/Approximation/Layers.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Dialect/Packed/Transforms/Passes.h"

namespace weft::packed {

#define GEN_PASS_DEF_PACKEDAPPROXIMATE
#include "weft/Dialect/Packed/Transforms/Passes.h.inc"

namespace {
struct ApproximatePass : impl::PackedApproximateBase<ApproximatePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(approximateLayers(getOperation(), agreement)))
      signalPassFailure();
  }
};
} // namespace

} // namespace weft::packed
