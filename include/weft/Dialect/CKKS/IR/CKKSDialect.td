// The ckks dialect.

#ifndef WEFT_DIALECT_CKKS_IR_CKKSDIALECT_TD
#define WEFT_DIALECT_CKKS_IR_CKKSDIALECT_TD

include "mlir/IR/DialectBase.td"

def CKKS_Dialect : Dialect {
  let name = "ckks";
  let cppNamespace = "::weft::ckks";
  let summary = "Arithmetic on encrypted vectors";
  let description = [{
    The `ckks` dialect says what is computed. A ciphertext is a vector of n
    complex slots, n a power of two, repeated cyclically across the ring. So a
    rotation wraps at n whatever the ring's degree N is, and N is chosen late.

    A plaintext is an ordinary constant tensor. Its scale is never written, but
    follows from the types: a factor that takes a ciphertext from scale 2^40 to
    2^70 is encoded at 2^30.

    Programs are written with types that have only a slot count. The pass
    `--ckks-manage-levels` gives every type a level and an exact scale, and
    from then on the verifiers reject any mismatch.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let extraClassDeclaration = [{
    PackingCache packings;
  }];
}

#endif // WEFT_DIALECT_CKKS_IR_CKKSDIALECT_TD
