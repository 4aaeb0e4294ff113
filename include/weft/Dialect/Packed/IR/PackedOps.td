// Operations of the packed dialect.

#ifndef WEFT_DIALECT_PACKED_IR_PACKEDOPS_TD
#define WEFT_DIALECT_PACKED_IR_PACKEDOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "weft/Dialect/Packed/IR/PackedTypes.td"

class Packed_Op<string mnemonic, list<Trait> traits = []>
    : Op<Packed_Dialect, mnemonic, traits # [Pure]> {
  let results = (outs Packed_Tensor:$result);
  let hasVerifier = 1;
}

def Packed_ContractOp : Packed_Op<"contract"> {
  let summary = "A linear layer with public weights";
  let description = [{
    For each point d below `bounds`, it adds `weights`[d] times
    `input`[`reads`(d)] to `result`[`writes`(d)]. A point that either map takes
    outside its tensor is skipped, which is how a convolution pads with zeros.
    The maps are linear. `weights` has a dimension for each bound, of size 1
    where it does not vary.

    Convolutions, products with a public matrix, sums, average pooling, slices
    and transpositions are all contractions. This is a convolution from 3
    channels to 16, with 5 taps, padding 2 and stride 2:

    ```mlir
    %y = packed.contract %x, %weights over [16, 50, 3, 5]
        reads affine_map<(o, p, i, k) -> (i, 2 * p + k - 2)>
        writes affine_map<(o, p, i, k) -> (o, p)>
        : !packed.tensor<[3, 100]>, tensor<16x1x3x5xf64>
       -> !packed.tensor<[16, 50]>
    ```

    The input and the result may have any layouts. The weights are a constant, or
    a `ckks.public` if they come from a public argument.
  }];
  let arguments = (ins Packed_Tensor:$input, StaticShapeTensorOf<[F64]>:$weights,
                       DenseI64ArrayAttr:$bounds, AffineMapAttr:$reads,
                       AffineMapAttr:$writes);
  let assemblyFormat = [{
    $input `,` $weights `over` $bounds `reads` $reads
    `writes` $writes attr-dict `:` qualified(type($input)) `,`
    type($weights) `->` qualified(type($result))
  }];
}

def Packed_ConvertLayoutOp : Packed_Op<"convert_layout"> {
  let summary = "The same tensor in another layout";
  let description = [{ It takes rotations and a level, like a contraction. }];
  let arguments = (ins Packed_Tensor:$input);
  let assemblyFormat = [{
    $input attr-dict `:` qualified(type($input)) `->` qualified(type($result))
  }];
}

//===----------------------------------------------------------------------===//
// Element-wise operations, whose tensors have one shape and one layout
//===----------------------------------------------------------------------===//

class Packed_BinaryOp<string mnemonic> : Packed_Op<mnemonic, [Commutative]> {
  let arguments = (ins Packed_Tensor:$lhs, Packed_Tensor:$rhs);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:`
    custom<BinaryTypes>(type($lhs), type($rhs), type($result))
  }];
}

def Packed_AddOp : Packed_BinaryOp<"add"> {
  let summary = "Element-wise sum";
}

def Packed_MulOp : Packed_BinaryOp<"mul"> {
  let summary = "Element-wise product";
}

def Packed_AddPlainOp : Packed_Op<"add_plain"> {
  let summary = "Adds a public tensor, such as a bias";
  let description = [{
    `plain` has the rank of the input, and size 1 in the dimensions along which
    it is broadcast. It is a constant or a `ckks.public`.
  }];
  let arguments = (ins Packed_Tensor:$input, StaticShapeTensorOf<[F64]>:$plain);
  let assemblyFormat = [{
    $input `,` $plain attr-dict `:`
    custom<BinaryTypes>(type($input), type($plain), type($result))
  }];
}

def Packed_MapOp : Packed_Op<"map"> {
  let summary = "A real function of each element, such as an activation";
  let description = [{
    The `formula` is written as for a `ckks.map`. `--packed-approximate` adds the
    Chebyshev `series` that is to replace it: the two ends of its interval, and
    then its coefficients.
  }];
  let arguments = (ins Packed_Tensor:$input, StrAttr:$formula,
                       OptionalAttr<DenseF64ArrayAttr>:$series);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$input,
                   "::llvm::StringRef":$formula), [{
      build($_builder, $_state, type, input, formula, /*series=*/nullptr);
    }]>
  ];
  let assemblyFormat = [{
    $input $formula attr-dict `:` custom<UnaryTypes>(type($input), type($result))
  }];
}

def Packed_PromiseOp : Packed_Op<"promise"> {
  let summary = "The input, with a promise that its elements lie in a range";
  let description = [{
    For a promise from `--packed-calibrate`, `range` is what the samples reach.
    `trusted` adds a margin for other inputs, and a guard refuses those beyond it.
    A `proved` range gets no guard.
  }];
  let arguments = (ins Packed_Tensor:$input, F64ArrayAttr:$range,
                       OptionalAttr<DenseF64ArrayAttr>:$trusted, UnitAttr:$proved);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$input,
                   "::mlir::ArrayAttr":$range), [{
      build($_builder, $_state, type, input, range, /*trusted=*/nullptr,
            /*proved=*/false);
    }]>
  ];
  let assemblyFormat = [{
    $input `in` $range attr-dict `:`
    custom<UnaryTypes>(type($input), type($result))
  }];
}

#endif // WEFT_DIALECT_PACKED_IR_PACKEDOPS_TD
