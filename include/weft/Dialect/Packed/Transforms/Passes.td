// Passes over the packed dialect.

#ifndef WEFT_DIALECT_PACKED_TRANSFORMS_PASSES_TD
#define WEFT_DIALECT_PACKED_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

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
