// The packed dialect, its type and its attribute.

#ifndef WEFT_DIALECT_PACKED_IR_PACKEDTYPES_TD
#define WEFT_DIALECT_PACKED_IR_PACKEDTYPES_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/DialectBase.td"

def Packed_Dialect : Dialect {
  let name = "packed";
  let cppNamespace = "::weft::packed";
  let summary = "Layers on encrypted tensors, and their layouts in slots";
  let description = [{
    The `packed` dialect lies between `linalg` and `ckks`. A value is a whole
    secret tensor of real numbers, and an operation is a whole layer, so the
    size of a program follows its layers and weights, and not its multiply-adds.

    `--convert-linalg-to-packed` writes types that have only a shape.
    `--packed-assign-layouts` gives each a layout, and keeps those that are
    written by hand. `--convert-packed-to-ckks` then computes on the slots.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::weft::ckks::CKKSDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

def Packed_LayoutAttr : AttrDef<Packed_Dialect, "Layout"> {
  let mnemonic = "layout";
  let summary = "Which slot of which ciphertext holds each element of a tensor";
  let description = [{
    An element's position is the sum, over the axes, of a coordinate times a
    stride. The axis `d1 div 2 mod 4 * 8` has the coordinate (index 1 / 2) mod 4 and
    the stride 8, and `div 1` is left out. Position p is slot p mod `slots` of
    ciphertext p / `slots`. All other slots are zero. The `slots` slots repeat
    across the ring, so tensors may differ in their number.

    ```mlir
    // A 2x3 matrix with padded rows:  a b c 0 d e f 0
    #packed.layout<8, [d0 mod 2 * 4, d1 mod 3 * 1]>
    // Its columns in three ciphertexts:  a d | b e | c f
    #packed.layout<2, [d1 mod 3 * 2, d0 mod 2 * 1]>
    ```

    Axes go by descending stride, and each stride is at least the span of the
    axes after it. The axes of a dimension are the digits of its index.
  }];
  let parameters = (ins "uint32_t":$slots,
                        ArrayRefParameter<"MixedRadixLayout::Axis">:$axes);
  let hasCustomAssemblyFormat = 1;
}

def Packed_Tensor : TypeDef<Packed_Dialect, "Tensor"> {
  let mnemonic = "tensor";
  let summary = "An encrypted tensor of real numbers";
  let description = [{
    ```mlir
    !packed.tensor<[16, 32, 32]>
    !packed.tensor<[2, 3], #packed.layout<8, [d0 mod 2 * 4, d1 mod 3 * 1]>>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape,
                        OptionalParameter<"LayoutAttr">:$layout);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// The type of a tensor in this layout, with `slots` slots in a ciphertext.
    static TensorType get(::mlir::MLIRContext *context,
                          const MixedRadixLayout &layout, uint32_t slots);

    // These three need a layout.
    MixedRadixLayout getMixedRadix() const;
    uint32_t getSlots() const { return getLayout().getSlots(); }
    uint32_t countCiphertexts() const;
  }];
}

#endif // WEFT_DIALECT_PACKED_IR_PACKEDTYPES_TD
