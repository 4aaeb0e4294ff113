// Types and attributes of the ckks dialect.

#ifndef WEFT_DIALECT_CKKS_IR_CKKSTYPES_TD
#define WEFT_DIALECT_CKKS_IR_CKKSTYPES_TD

include "mlir/IR/AttrTypeBase.td"
include "weft/Dialect/CKKS/IR/CKKSDialect.td"

def CKKS_Ciphertext : TypeDef<CKKS_Dialect, "Ciphertext"> {
  let mnemonic = "ct";
  let summary = "ciphertext";
  let description = [{
    An encrypted vector of `slots` numbers. A *managed* ciphertext also has a
    level, which indexes the module's `#ckks.plan`, and the exact scale of its
    message. A product has degree 2 until it is relinearized.

    ```mlir
    !ckks.ct<256>
    !ckks.ct<256, level = 2, scale = "0x1p40">
    !ckks.ct<256, level = 2, scale = "0x1p80", degree = 2>
    ```
  }];
  let parameters = (ins "uint32_t":$slots, "bool":$managed, "unsigned":$level,
                        "::weft::Scale":$scale, "unsigned":$degree);
  let builders = [
    TypeBuilder<(ins "uint32_t":$slots), [{
      return $_get($_ctxt, slots, false, 0, Scale(), 1);
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def CKKS_PlanAttr : AttrDef<CKKS_Dialect, "Plan"> {
  let mnemonic = "plan";
  let summary = "The parameters that a module is compiled for";
  let description = [{
    The value of the module attribute `ckks.plan`. Each level, from the last up
    to that of the inputs, is a set of indices into `primes`. Levels need not be
    nested. `security` is 0 where none is claimed.

    A rescaled value at the bound of its range is encoded as an integer of
    `value_bits` bits, and a plaintext factor as one of `plain_bits` bits. The
    two were chosen so that results have `precision` bits.

    ```mlir
    #ckks.plan<log_n = 12, word = 32, security = 128,
               primes = [1073692673, 1073668097, 1073651713],
               levels = [[0:2], [0:3]],
               value_bits = 30, plain_bits = 24, precision = 12>
    ```
  }];
  let parameters = (ins "unsigned":$log_n, "unsigned":$word,
                        "unsigned":$security,
                        ArrayRefParameter<"uint64_t">:$primes,
                        ArrayRefParameter<"::mlir::DenseI32ArrayAttr">:$levels,
                        "unsigned":$value_bits, "unsigned":$plain_bits,
                        "unsigned":$precision);
  let assemblyFormat = [{
    `<` struct($log_n, $word, $security, custom<Primes>($primes),
               custom<Levels>($levels), $value_bits, $plain_bits, $precision)
    `>`
  }];
  let builders = [
    AttrBuilder<(ins "const LevelChain &":$chain, "unsigned":$valueBits,
                     "unsigned":$plainBits, "unsigned":$precision)>
  ];
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kAttrName = "ckks.plan";

    /// The plan of the module that is or holds `op`, or null.
    static PlanAttr lookup(::mlir::Operation *op);

    Ring getRing() const;
    BasisRef getBasis(unsigned level) const;
    LevelChain getChain() const;
  }];
}

#endif // WEFT_DIALECT_CKKS_IR_CKKSTYPES_TD
