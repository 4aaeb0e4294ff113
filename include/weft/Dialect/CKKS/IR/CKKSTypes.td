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

def CKKS_DiagonalAttr : AttrDef<CKKS_Dialect, "Diagonal"> {
  let mnemonic = "diagonal";
  let summary = "A diagonal of a factor of bootstrapping's DFT";
  let description = [{
    The transform from coefficients to `slots` slots is log2 `slots` layers of
    butterflies. One stage of SlotsToCoeffs multiplies by the matrix M that is
    the product of the layers from `first` up to, but without, `end`. With
    `inverse`, M is the conjugate transpose of that, as CoeffsToSlots needs.
    `halved` halves the first column of M.

    The attribute stands for one diagonal of M: slot i + `shift` holds the entry
    in row i and column i + `offset`, cyclically. `shift` is the giant step that
    will rotate the product back.
  }];
  let parameters = (ins "uint32_t":$slots, "uint32_t":$first, "uint32_t":$end,
                        DefaultValuedParameter<"bool", "false">:$inverse,
                        DefaultValuedParameter<"bool", "false">:$halved,
                        "uint32_t":$offset, "uint32_t":$shift);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    rt::DftDiagonal getValue() const {
      return {getSlots(), getFirst(), getEnd(), getInverse(), getHalved(),
              getOffset(), getShift()};
    }
  }];
}

def CKKS_TilesAttr : AttrDef<CKKS_Dialect, "Tiles"> {
  let mnemonic = "tiles";
  let summary = "A plaintext that repeats each of a few values over a box of slots";
  let description = [{
    A diagonal of a convolution has one weight for each channel, so this form of
    it is as small as the weights. Tile k has the value `values[k]` in the slots
    `starts[k]` + i `strides[0]` + j `strides[1]` + ..., cyclically, where i, j,
    ... are below the tile's `counts`. Tiles that overlap add up, and all other
    slots are zero.

    ```mlir
    // 0 5 5 0  0 5 5 0  0 0 0 7  0 0 0 0
    #ckks.tiles<16, strides [4, 1], starts [1, 11], counts [2, 2, 1, 1],
                values [5.0, 7.0]>
    ```
  }];
  let parameters = (ins "uint32_t":$slots,
                        ArrayRefParameter<"uint32_t">:$strides,
                        ArrayRefParameter<"uint32_t">:$starts,
                        ArrayRefParameter<"uint32_t">:$counts,
                        "::mlir::DenseF64ArrayAttr":$values);
  let assemblyFormat = [{
    `<` $slots `,` `strides` custom<Integers>($strides) `,`
    `starts` custom<Integers>($starts) `,` `counts` custom<Integers>($counts) `,`
    `values` custom<Reals>($values) `>`
  }];
  let builders = [AttrBuilder<(ins "const rt::Tiles &":$tiles)>];
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    rt::Tiles getValue() const;
    /// The slots, as far as they go before the tiles repeat.
    std::vector<double> getPeriod() const;
  }];
}

def CKKS_ArgumentAttr : AttrDef<CKKS_Dialect, "Argument"> {
  let mnemonic = "argument";
  let summary = "A tensor that the evaluator is given in the clear";
  let description = [{
    `position` is its index among all tensors that the program takes, secret or
    public. `elements` has the argument's `he.columns` and `he.resolution`.
  }];
  let parameters = (ins "unsigned":$position,
                        "::mlir::DenseI64ArrayAttr":$shape,
                        "::mlir::ArrayAttr":$range,
                        OptionalParameter<"::mlir::DictionaryAttr">:$elements);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def CKKS_PublicsAttr : AttrDef<CKKS_Dialect, "Publics"> {
  let mnemonic = "publics";
  let summary = "A function's public arguments, and what is computed from them";
  let description = [{
    The value of the function attribute `ckks.publics`. Each step of the formula
    is four numbers: a function of `weft/contract/Formula.h`, and up to three
    operands, which are the numbers of earlier steps. Two functions take an index
    instead. Function 0 reads an element of the arguments, which are numbered end
    to end in row-major order, and function 1 reads one of `constants`. Step 0 is
    the constant 0.
  }];
  let parameters = (ins ArrayRefParameter<"ArgumentAttr">:$arguments,
                        "::mlir::DenseI32ArrayAttr":$steps,
                        "::mlir::DenseF64ArrayAttr":$constants);
  let assemblyFormat =
      "`<` `(` $arguments `)` `,` struct($steps, custom<Reals>($constants)) `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kAttrName = "ckks.publics";

    /// The attribute of the function that is or holds `op`, or null.
    static PublicsAttr lookup(::mlir::Operation *op);

    size_t countSteps() const { return getSteps().size() / 4; }
  }];
}

def CKKS_ShapeAttr : AttrDef<CKKS_Dialect, "Shape"> {
  let mnemonic = "shape";
  let summary = "How a plan bootstraps";
  let description = [{
    A bootstrap takes up to `slots` slots, and its error is at most 2^-`bits` of
    the bound on its input. CoeffsToSlots consumes `to_slots` levels and
    SlotsToCoeffs `to_coefficients`. In the `slim` order SlotsToCoeffs comes
    first, on the plan's lowest levels; in the standard order it comes last.

    `ladder` lists the bootstrapping levels, from the lowest up: the levels above
    the plan's top that a bootstrap comes down through after ModRaise. They are
    numbered on from the plan's levels. `--ckks-expand-bootstrap` appends more of
    them for bootstraps that end below the top level.

    Unless it is 0, `baby_steps` limits the baby steps of each DFT stage at the
    bootstrapping levels, which saves rotation keys.
  }];
  let parameters = (ins "bool":$slim, "unsigned":$bits, "uint32_t":$slots,
                        "unsigned":$to_slots, "unsigned":$to_coefficients,
                        DefaultValuedParameter<"unsigned", "0">:$baby_steps,
                        ArrayRefParameter<"::mlir::DenseI32ArrayAttr">:$ladder);
  let assemblyFormat = [{
    `<` struct($slim, $bits, $slots, $to_slots, $to_coefficients, $baby_steps,
               custom<Levels>($ladder)) `>`
  }];
  let builders = [
    AttrBuilder<(ins "const BootstrapShape &":$shape,
                     "::llvm::ArrayRef<Basis>":$ladder)>
  ];
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    BootstrapShape getValue() const {
      return {getSlim(), getBits(), getSlots(), getToSlots(),
              getToCoefficients(), getBabySteps()};
    }
    ::llvm::SmallVector<Basis> getBootstrapLevels() const;
  }];
}

def CKKS_SummaryAttr : AttrDef<CKKS_Dialect, "Summary"> {
  let mnemonic = "summary";
  let summary = "What the reports say of a module's bootstrapping";
  let description = [{
    The value of the module attribute `ckks.bootstrapping`, which
    `--ckks-expand-bootstrap` leaves. A bootstrap is predicted to take
    `nanoseconds`, and leaves `levels` levels to consume. `amortized_nanoseconds`
    is the mean time of a multiplication at those levels, plus the bootstrap's
    time divided by `levels`. One bootstrap fails with a chance of at most
    2^-`failure_bits`.
  }];
  let parameters = (ins "bool":$slim, "unsigned":$bits, "unsigned":$levels,
                        "uint64_t":$nanoseconds,
                        "uint64_t":$amortized_nanoseconds,
                        "unsigned":$failure_bits);
  let assemblyFormat = "`<` struct(params) `>`";
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kAttrName = "ckks.bootstrapping";
  }];
}

def CKKS_PlanAttr : AttrDef<CKKS_Dialect, "Plan"> {
  let mnemonic = "plan";
  let summary = "The parameters that a module is compiled for";
  let description = [{
    The value of the module attribute `ckks.plan`. `levels` runs from level 0
    up to the level of the inputs, and each is a set of indices into `primes`.
    Levels need not be nested. `security` is 0 where none is claimed.

    A plan for big integers has powers of two in place of `primes`, nested
    levels and no `bootstrap`. Its keys are modulo the square of their product,
    so that is the modulus that its security is judged by.

    A rescaled value at the bound of its range is encoded as an integer of
    `value_bits` bits, and a plaintext factor as one of `plain_bits` bits. The
    two were chosen so that results have `precision` bits. A plan with a
    `bootstrap` shape can run a program of any depth.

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
                        "unsigned":$precision,
                        OptionalParameter<"ShapeAttr">:$bootstrap);
  let assemblyFormat = [{
    `<` struct($log_n, $word, $security, custom<Integers>($primes),
               custom<Levels>($levels), $value_bits, $plain_bits, $precision,
               $bootstrap) `>`
  }];
  let builders = [
    AttrBuilder<(ins "const LevelChain &":$chain, "unsigned":$valueBits,
                     "unsigned":$plainBits, "unsigned":$precision,
                     CArg<"ShapeAttr", "{}">:$bootstrap)>
  ];
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kAttrName = "ckks.plan";

    /// The plan of the module that is or holds `op`, or null.
    static PlanAttr lookup(::mlir::Operation *op);

    Ring getRing() const;
    /// The number of levels, including the bootstrapping levels.
    size_t countLevels() const;
    /// The primes of a level, which may be a bootstrapping level.
    BasisRef getBasis(unsigned level) const;
    /// The program's own levels, without the bootstrapping levels.
    LevelChain getChain() const;
    /// For a plan that bootstraps, the most levels that a bootstrap can leave.
    unsigned getLevelsBetweenBootstraps() const;
  }];
}

#endif // WEFT_DIALECT_CKKS_IR_CKKSTYPES_TD
