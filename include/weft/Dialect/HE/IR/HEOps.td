// The he dialect and its operations.

#ifndef WEFT_DIALECT_HE_IR_HEOPS_TD
#define WEFT_DIALECT_HE_IR_HEOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def HE_Dialect : Dialect {
  let name = "he";
  let cppNamespace = "::weft::he";
  let summary = "Operations on tensors that upstream dialects lack";
  let description = [{
    A source program may use these beside `linalg`. `--he-prepare` writes them
    for the sorts of `tm_tensor`, and for a scan that finds an argmax.
  }];
}

class HE_OrderOp<string mnemonic> : Op<HE_Dialect, mnemonic, [Pure]> {
  dag orderArguments = (ins StaticShapeTensorOf<[AnyFloat, AnySignlessInteger]>:$input,
                            I64Attr:$dimension, UnitAttr:$descending,
                            DefaultValuedAttr<I64Attr, "0">:$first);
  let results = (outs
      StaticShapeTensorOf<[AnyFloat, AnySignlessInteger, Index]>:$result);
  let assemblyFormat = [{
    $input `dimension` $dimension (`descending` $descending^)? (`from` $first^)?
    attr-dict `:` type($input) `->` type($result)
  }];
  let hasVerifier = 1;
}

def HE_SortOp : HE_OrderOp<"sort"> {
  let summary = "Some of the elements along a dimension, in order";
  let description = [{
    Sorts along `dimension`, and keeps as many places as the result has, from
    the place `first` on. Integers are signed.

    ```mlir
    %top3 = he.sort %x dimension 0 descending : tensor<9xf32> -> tensor<3xf32>
    %median = he.sort %x dimension 0 from 4 : tensor<9xf32> -> tensor<1xf32>
    ```
  }];
  let arguments = orderArguments;
}

def HE_ArgsortOp : HE_OrderOp<"argsort"> {
  let summary = "The indices of the elements that `he.sort` gives";
  let description = [{
    Of two equal elements the earlier comes first, or with `later_first` the
    later.

    ```mlir
    %argmax = he.argsort %x dimension 0 descending : tensor<9xf32> -> tensor<1xi64>
    ```
  }];
  let arguments = !con(orderArguments, (ins UnitAttr:$later_first));
}

#endif // WEFT_DIALECT_HE_IR_HEOPS_TD
