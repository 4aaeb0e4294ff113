// Operations of the ckks dialect.

#ifndef WEFT_DIALECT_CKKS_IR_CKKSOPS_TD
#define WEFT_DIALECT_CKKS_IR_CKKSOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "weft/Dialect/CKKS/IR/CKKSTypes.td"

class CKKS_Op<string mnemonic, list<Trait> traits = []>
    : Op<CKKS_Dialect, mnemonic, traits # [Pure]> {
  let results = (outs CKKS_Ciphertext:$result);
  let hasVerifier = 1;
}

class CKKS_UnaryOp<string mnemonic, string operands = "">
    : CKKS_Op<mnemonic> {
  let arguments = (ins CKKS_Ciphertext:$input);
  let assemblyFormat = "$input " # operands #
      " attr-dict `:` custom<UnaryTypes>(type($input), type($result))";
}

class CKKS_BinaryOp<string mnemonic, list<Trait> traits = []>
    : CKKS_Op<mnemonic, traits> {
  let arguments = (ins CKKS_Ciphertext:$lhs, CKKS_Ciphertext:$rhs);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:`
    custom<BinaryTypes>(type($lhs), type($rhs), type($result))
  }];
}

class CKKS_Plaintext<int rank>
    : Type<And<[StaticShapeTensorOf<[AnyFloat, AnyComplex]>.predicate,
                HasAnyRankOfPred<[rank]>]>,
           rank # "-D static tensor of real or complex numbers",
           "::mlir::RankedTensorType">;

class CKKS_PlainOp<string mnemonic> : CKKS_Op<mnemonic> {
  let arguments = (ins CKKS_Ciphertext:$input, CKKS_Plaintext<1>:$plain);
  let assemblyFormat = [{
    $input `,` $plain attr-dict `:`
    custom<BinaryTypes>(type($input), type($plain), type($result))
  }];
  let hasFolder = 1;
}

//===----------------------------------------------------------------------===//
// Slot-wise arithmetic
//===----------------------------------------------------------------------===//

def CKKS_ZeroOp : CKKS_Op<"zero"> {
  let summary = "A ciphertext of zeros";
  let description = [{ It is not secret, and has no noise. }];
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
}

def CKKS_AddOp : CKKS_BinaryOp<"add", [Commutative]> {
  let summary = "Slot-wise sum";
  let description = [{
    Managed operands have one level and one scale. Their degrees may differ.
  }];
  let hasFolder = 1;
}

def CKKS_SubOp : CKKS_BinaryOp<"sub"> {
  let summary = "Slot-wise difference";
  let description = [{
    Managed operands have one level and one scale. Their degrees may differ.
  }];
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
}

def CKKS_NegateOp : CKKS_UnaryOp<"negate"> {
  let summary = "Slot-wise negation";
  let hasFolder = 1;
}

def CKKS_MulOp : CKKS_BinaryOp<"mul", [Commutative]> {
  let summary = "Slot-wise product";
  let description = [{
    Managed operands have one level and degree 1. The result has degree 2, and
    the product of their scales.
  }];
  let hasCanonicalizeMethod = 1;
}

def CKKS_AddPlainOp : CKKS_PlainOp<"add_plain"> {
  let summary = "Adds a plaintext, encoded at the ciphertext's scale";
}

def CKKS_SubPlainOp : CKKS_PlainOp<"sub_plain"> {
  let summary = "Subtracts a plaintext, encoded at the ciphertext's scale";
}

def CKKS_MulPlainOp : CKKS_PlainOp<"mul_plain"> {
  let summary = "Multiplies by a plaintext";
  let description = [{
    The plaintext is encoded at the result's scale over the input's. A real
    splat becomes one integer, so a product by 1.0 changes a scale, and a
    product whose integer is 1 costs nothing:

    ```mlir
    %y = ckks.mul_plain %x, %quarter
        : !ckks.ct<8, level = 1, scale = "0x1p40">, tensor<8xf64>
       -> !ckks.ct<8, level = 1, scale = "0x1p42">
    ```
  }];
  let hasCanonicalizeMethod = 1;
}

def CKKS_ConjugateOp : CKKS_UnaryOp<"conjugate"> {
  let summary = "Slot-wise complex conjugate";
  let hasFolder = 1;
}

def CKKS_PromiseOp : CKKS_UnaryOp<"promise", "`first` $count `in` $range"> {
  let summary = "The input, with a promise about its range";
  let description = [{
    The real and imaginary parts of the first `count` slots lie in `range`. This
    is what `he.range` on an operation becomes. Nothing is computed; only
    `--target=simulate` can tell whether the promise is kept.
  }];
  let arguments = (ins CKKS_Ciphertext:$input, I32Attr:$count,
                       F64ArrayAttr:$range);
}

//===----------------------------------------------------------------------===//
// Moving slots
//===----------------------------------------------------------------------===//

def CKKS_RotateOp : CKKS_UnaryOp<"rotate", "`by` $offset"> {
  let summary = "Cyclic shift";
  let description = [{
    Slot i of the result is slot `(i + offset) mod n` of the input. The offset
    is any integer.

    ```mlir
    %y = ckks.rotate %x by -3 : !ckks.ct<8>
    ```
  }];
  let arguments = (ins CKKS_Ciphertext:$input, I64Attr:$offset);
  let hasFolder = 1;
  let extraClassDeclaration = [{
    /// The offset, in [0, n).
    uint32_t getSteps() { return getOffset() % getType().getSlots(); }
  }];
}

def CKKS_ResizeOp : CKKS_UnaryOp<"resize"> {
  let summary = "The same ciphertext, with another number of slots";
  let description = [{
    More slots repeat the input. For fewer, the input must already repeat with
    that period. Nothing is computed.
  }];
  let hasFolder = 1;
}

def CKKS_SumOp : CKKS_UnaryOp<"sum"> {
  let summary = "Adds up the segments of a ciphertext";
  let description = [{
    Slot i of a result with m slots is the sum of the input's slots i, i + m,
    i + 2m and so on. `--ckks-bsgs` expands it into rotations.

    ```mlir
    %total = ckks.sum %x : !ckks.ct<1024> -> !ckks.ct<1>
    ```
  }];
  let hasFolder = 1;
}

def CKKS_LinearTransformOp : CKKS_Op<"linear_transform"> {
  let summary = "A product with a matrix, given by its diagonals";
  let description = [{
    The sum over k of row k of `diagonals` times the input rotated by
    `offsets[k]`. `--ckks-bsgs` expands it into rotations.

    ```mlir
    %y = ckks.linear_transform %x, %diagonals at [0, 1, -1]
        : !ckks.ct<8>, tensor<3x8xf64>
    ```
  }];
  let arguments = (ins CKKS_Ciphertext:$input, CKKS_Plaintext<2>:$diagonals,
                       DenseI64ArrayAttr:$offsets);
  let assemblyFormat = [{
    $input `,` $diagonals `at` $offsets attr-dict `:`
    custom<BinaryTypes>(type($input), type($diagonals), type($result))
  }];
}

//===----------------------------------------------------------------------===//
// Maintenance
//===----------------------------------------------------------------------===//

def CKKS_RelinearizeOp : CKKS_UnaryOp<"relinearize"> {
  let summary = "Brings a product back to degree 1";
  let description = [{
    On a type without a level, it asks `--ckks-manage-levels` to relinearize
    here, if the value has degree 2.
  }];
}

def CKKS_RescaleOp : CKKS_UnaryOp<"rescale"> {
  let summary = "Goes down one level, and divides the scale";
  let description = [{
    The ciphertext and its scale are divided by the primes that leave and
    multiplied by those that join, rounding to nearest. On a type without a
    level, it asks `--ckks-manage-levels` to rescale here.
  }];
}

def CKKS_DropLevelOp : CKKS_UnaryOp<"drop_level"> {
  let summary = "Goes down to a level whose primes are a subset";
  let description = [{
    The scale stays, and nothing is computed. On a type without a level, it asks
    `--ckks-manage-levels` to go down one level here.
  }];
}

#endif // WEFT_DIALECT_CKKS_IR_CKKSOPS_TD
