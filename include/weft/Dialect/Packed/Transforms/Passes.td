// Passes over the packed dialect.

#ifndef WEFT_DIALECT_PACKED_TRANSFORMS_PASSES_TD
#define WEFT_DIALECT_PACKED_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def PackedCalibrate : Pass<"packed-calibrate", "::mlir::func::FuncOp"> {
  let summary = "Promise the ranges that tensors reach on the samples";
  let description = [{
    It runs the layers on the samples that `--he-prepare` has loaded, and adds a
    `packed.promise` for each operand of a map, each computed factor of a product,
    and each result. A function without samples stays as it is.

    A trusted range has a margin of a quarter of its width, or more if the samples
    have a long tail. With an `agreement`, the margins are as narrow as the
    refusals that it allows.
  }];
  let options = [
    Option<"agreement", "agreement", "double", "0",
           "The share of inputs that must get the clear model's class">
  ];
}

def PackedApproximate : Pass<"packed-approximate", "::mlir::func::FuncOp"> {
  let summary = "Give each activation of a classifier its polynomial";
  let description = [{
    After `--packed-calibrate`, it gives each `packed.map` one Chebyshev series, of
    the cheapest degrees that reach the `agreement`. The function's
    `ckks.agreement` then holds the agreement that is expected, a bound on each
    result's error, and the precision that the noise must have.

    If a map has a jump, or degree 511 is not enough, the function stays as it is.
  }];
  let options = [
    Option<"agreement", "agreement", "double", "0.99",
           "The share of inputs that must get the clear model's class">
  ];
  let dependentDialects = ["::weft::ckks::CKKSDialect"];
}

def PackedAssignLayouts : Pass<"packed-assign-layouts", "::mlir::func::FuncOp"> {
  let summary = "Give every packed tensor a layout";
  let description = [{
    Tensors that meet in an element-wise operation share a layout. Each
    contraction proposes a few layouts for its result, and dynamic programming
    finds the cheapest whole program. A layout that is written by hand stays. A
    `packed.convert_layout` is added where two of those meet, or where a
    contraction would pay more to write its result in the layout that is needed.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"avx2\"",
           "The target to tune for">,
    Option<"logN", "log-n", "unsigned", "0", "log2 of the ring's degree">
  ];
}

#endif // WEFT_DIALECT_PACKED_TRANSFORMS_PASSES_TD
