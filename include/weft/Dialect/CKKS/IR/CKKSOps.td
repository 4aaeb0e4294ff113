// Operations of the ckks dialect.

#ifndef WEFT_DIALECT_CKKS_IR_CKKSOPS_TD
#define WEFT_DIALECT_CKKS_IR_CKKSOPS_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "weft/Dialect/CKKS/IR/CKKSInterfaces.td"
include "weft/Dialect/CKKS/IR/CKKSTypes.td"

// An operation that computes a ciphertext. Its traits give its depth, scale,
// noise and cost, and Semantics.cpp gives its meaning on slots.
class CKKS_Op<string mnemonic, list<Trait> traits>
    : Op<CKKS_Dialect, mnemonic,
         traits # [Pure, DeclareOpInterfaceMethods<SlotsOpInterface>]> {
  let results = (outs CKKS_Ciphertext:$result);
  let hasVerifier = 1;
}

class CKKS_UnaryOp<string mnemonic, list<Trait> traits, string operands = "">
    : CKKS_Op<mnemonic, traits> {
  let arguments = (ins CKKS_Ciphertext:$input);
  let assemblyFormat = "$input " # operands #
      " attr-dict `:` custom<UnaryTypes>(type($input), type($result))";
}

class CKKS_BinaryOp<string mnemonic, list<Trait> traits>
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

class CKKS_PlainOp<string mnemonic, list<Trait> traits>
    : CKKS_Op<mnemonic, traits> {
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

def CKKS_ZeroOp : CKKS_Op<"zero", [
    CKKS_Depth<0>, CKKS_Scale<"Any">, CKKS_Noise<[]>, CKKS_Cost<[]>]> {
  let summary = "A ciphertext of zeros";
  let description = [{ It is not secret, and has no noise. }];
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
}

def CKKS_AddOp : CKKS_BinaryOp<"add", [
    CKKS_Depth<0>, CKKS_Scale<"Sum">, CKKS_Noise<[]>, CKKS_Cost<["Pointwise"]>,
    CKKS_AcceptsDegreeTwo, Commutative]> {
  let summary = "Slot-wise sum";
  let description = [{
    Managed operands have one level and one scale. Their degrees may differ.
  }];
  let hasFolder = 1;
}

def CKKS_SubOp : CKKS_BinaryOp<"sub", [
    CKKS_Depth<0>, CKKS_Scale<"Sum">, CKKS_Noise<[]>, CKKS_Cost<["Pointwise"]>,
    CKKS_AcceptsDegreeTwo]> {
  let summary = "Slot-wise difference";
  let description = [{
    Managed operands have one level and one scale. Their degrees may differ.
  }];
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
}

def CKKS_NegateOp : CKKS_UnaryOp<"negate", [
    CKKS_Depth<0>, CKKS_Scale<"Same">, CKKS_Noise<[]>, CKKS_Cost<["Pointwise"]>,
    CKKS_AcceptsDegreeTwo]> {
  let summary = "Slot-wise negation";
  let hasFolder = 1;
}

def CKKS_MulOp : CKKS_BinaryOp<"mul", [
    CKKS_Depth<1>, CKKS_Scale<"Product">, CKKS_Noise<[]>,
    CKKS_Cost<["Pointwise"]>, Commutative]> {
  let summary = "Slot-wise product";
  let description = [{
    Managed operands have one level and degree 1. The result has degree 2, and
    the product of their scales.
  }];
  let hasCanonicalizeMethod = 1;
}

def CKKS_AddPlainOp : CKKS_PlainOp<"add_plain", [
    CKKS_Depth<0>, CKKS_Scale<"Same">, CKKS_Noise<["EncodedAddend"]>,
    CKKS_Cost<["Pointwise"]>, CKKS_AcceptsDegreeTwo]> {
  let summary = "Adds a plaintext, encoded at the ciphertext's scale";
}

def CKKS_SubPlainOp : CKKS_PlainOp<"sub_plain", [
    CKKS_Depth<0>, CKKS_Scale<"Same">, CKKS_Noise<["EncodedAddend"]>,
    CKKS_Cost<["Pointwise"]>, CKKS_AcceptsDegreeTwo]> {
  let summary = "Subtracts a plaintext, encoded at the ciphertext's scale";
}

def CKKS_MulPlainOp : CKKS_PlainOp<"mul_plain", [
    DeclareOpInterfaceMethods<DepthOpInterface>, CKKS_Scale<"PlainProduct">,
    CKKS_Noise<["EncodedFactor"]>, CKKS_Cost<["Pointwise"]>]> {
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
  let extraClassDeclaration = [{
    /// The plaintext's value, if it is one real number other than zero. Such a
    /// factor is folded into the scale, and consumes no level.
    std::optional<double> getFoldableFactor();
  }];
}

def CKKS_MulMonomialOp : CKKS_UnaryOp<"mul_monomial", [
    CKKS_Depth<0>, CKKS_Scale<"Same">, CKKS_Noise<[]>,
    CKKS_Cost<["Pointwise"]>],
    "`by` $power"> {
  let summary = "Multiplies by a power of X, exactly and at no level";
  let description = [{
    Slot j of n is multiplied by exp(2 pi i `power` 5^j / 4n). So a power of n
    multiplies every slot by i.
  }];
  let arguments = (ins CKKS_Ciphertext:$input, I32Attr:$power);
}

def CKKS_PolynomialOp : CKKS_UnaryOp<"polynomial", [
    DeclareOpInterfaceMethods<DepthOpInterface>, CKKS_Scale<"Expanded">],
    "`chebyshev` custom<Reals>($coefficients) `on` $interval"> {
  let summary = "A polynomial of every slot";
  let description = [{
    The sum of `coefficients[k]` T_k(u), where T_k is the Chebyshev polynomial
    and u maps `interval` onto [-1, 1]. Every slot must be real and in the
    interval, as for a `ckks.promise`. `--ckks-bsgs` expands it into products, which take
    ceil(log2(degree + 1)) levels.

    ```mlir
    %y = ckks.polynomial %x chebyshev [0.5, 0.25, 0.0, -0.125] on [-8.0, 8.0]
        : !ckks.ct<8>
    ```
  }];
  let arguments = (ins CKKS_Ciphertext:$input, DenseF64ArrayAttr:$coefficients,
                       F64ArrayAttr:$interval);
}

def CKKS_ConjugateOp : CKKS_UnaryOp<"conjugate", [
    CKKS_Depth<0>, CKKS_Scale<"Same">, CKKS_Noise<["KeySwitch"]>,
    CKKS_Cost<["Conjugation"]>]> {
  let summary = "Slot-wise complex conjugate";
  let hasFolder = 1;
}

def CKKS_Blur : I32EnumAttr<"Blur", "what a comparison does near a tie", [
    I32EnumAttrCase<"Ignored", 0, "ignored">,
    I32EnumAttrCase<"Budgeted", 1, "budgeted">,
    I32EnumAttrCase<"Result", 2, "result">]> {
  let cppNamespace = "::weft::ckks";
}

def CKKS_MapOp : CKKS_UnaryOp<"map", [
    CKKS_Depth<0>, CKKS_Scale<"Expanded">],
    "$formula custom<SlotMask>($used) (`degree` $degree^)?"
    # " (`gap` $gap^)? (`blur` $blur^)?"> {
  let summary = "A real function of some slots";
  let description = [{
    The `formula` of `x` in the slots that are named, and zero in the others.
    Every slot must be real. `--convert-tensor-to-ckks` replaces it with
    polynomials over its operand's range, of the given `degree` or else of the
    degree that the precision needs.

    ```mlir
    %y = ckks.map %x "x / (1 + exp(-x))" first 8 : !ckks.ct<8>
    %z = ckks.map %y "s = x * x; select(x < 0, s, sqrt(s + 1))"
        slots [0:3, 4:7] degree 15 : !ckks.ct<8>
    ```

    A formula has numbers, `+ - * /`, the comparisons `< <= > >= ==`, which give
    0 or 1, and the functions `abs sqrt cbrt exp expm1 log log1p sin cos tan
    asin acos atan sinh cosh tanh asinh acosh atanh erf erfc floor trunc round
    roundeven sign rem pow max min atan2 copysign select`.

    A polynomial is undecided in a gap around each jump, and a guard refuses an
    operand there. `gap` is how far from a jump that may reach, if the compiler
    need not choose. A sort also uses `blur`:

    | `blur` | Meaning |
    |---|---|
    | `ignored` | There is no guard. The map is right up to its jump and from `gap` above it, and between those two values in between. |
    | `budgeted` | The same, with the widest gap that the precision allows. |
    | `result` | The formula is `x`. The operand may be off by the gap of the `budgeted` maps at the same location. |
  }];
  let arguments = (ins CKKS_Ciphertext:$input, StrAttr:$formula,
                       DenseBoolArrayAttr:$used, OptionalAttr<I32Attr>:$degree,
                       OptionalAttr<F64Attr>:$gap, OptionalAttr<CKKS_Blur>:$blur);
}

def CKKS_PromiseOp : CKKS_UnaryOp<"promise", [
    CKKS_Depth<0>, CKKS_Scale<"Same">, CKKS_Noise<[]>, CKKS_Cost<["Pointwise"]>,
    CKKS_AcceptsDegreeTwo],
    "custom<SlotMask>($used) `in` $range"> {
  let summary = "The input, with a promise about its range";
  let description = [{
    The real parts of the slots that are named lie in `range`, and the imaginary
    ones in it or between it and zero.
    This is what `he.range` on an operation becomes. With `real`, the imaginary
    parts are zero instead. A `calibrated` range was taken from samples. Nothing
    is computed.

    A `proved` range follows from how the value is computed, as [0, 1] does for
    a softmax, and gets no guard. An `untied` one starts at zero, and holds
    unless an index is undecided by a tie. The slot is then at least three times
    the range's end.

    Where intervals do not prove a promise, `--convert-tensor-to-ckks` gives it
    a wider range, `trusted`, which later passes plan for instead. Either a
    `ckks.guard` trips before a slot leaves that range, or it is unbounded.

    ```mlir
    %y = ckks.promise %x first 5 in [0.0, 1.0] : !ckks.ct<8>
    %z = ckks.promise %x slots [0:3, 4:7] in [0.0, 1.0] : !ckks.ct<8>
    ```
  }];
  let arguments = (ins CKKS_Ciphertext:$input, DenseBoolArrayAttr:$used,
                       F64ArrayAttr:$range, UnitAttr:$real,
                       UnitAttr:$calibrated, UnitAttr:$proved, UnitAttr:$untied,
                       OptionalAttr<DenseF64ArrayAttr>:$trusted);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$input,
                   "uint32_t":$count, "::mlir::ArrayAttr":$range,
                   CArg<"bool", "false">:$real), [{
      build($_builder, $_state, type, input,
            ::llvm::SmallVector<bool>(count, true), range, real,
            /*calibrated=*/false, /*proved=*/false, /*untied=*/false,
            /*trusted=*/nullptr);
    }]>
  ];
}

def CKKS_GuardOp : CKKS_Op<"guard", [
    DeclareOpInterfaceMethods<DepthOpInterface>, CKKS_Scale<"Expanded">,
    AllTypesMatch<["sum", "result"]>]> {
  let summary = "Adds a term that is large where a slot is outside a range";
  let description = [{
    The result is `sum` plus T(u)^2. Here u maps `range` onto [-1, 1], and T is
    the Chebyshev polynomial of degree 2^(`squarings` - 1). So the term is at
    most 1 for a slot within the range, and grows steeply outside it.

    Slots that are not named count as the middle of the range. They must be zero
    unless the guard is `masked`, which takes a level. A guard of a `tie` tests
    the square of its input, which takes another.

    `--ckks-manage-levels` writes it out at the lowest levels that it can, and
    may weigh the term by up to 2. It never bootstraps `sum`.

    ```mlir
    %next = ckks.guard %x first 5 in [0.0, 1.0] squarings 4 into %sum
        : !ckks.ct<8> -> !ckks.ct<64>
    ```
  }];
  let arguments = (ins CKKS_Ciphertext:$input, CKKS_Ciphertext:$sum,
                       DenseBoolArrayAttr:$used, F64ArrayAttr:$range,
                       I32Attr:$squarings, UnitAttr:$masked, UnitAttr:$tie);
  let assemblyFormat = [{
    $input custom<SlotMask>($used) `in` $range `squarings` $squarings
    `into` $sum attr-dict `:` qualified(type($input)) `->`
    qualified(type($result))
  }];
}

//===----------------------------------------------------------------------===//
// Moving slots
//===----------------------------------------------------------------------===//

def CKKS_RotateOp : CKKS_UnaryOp<"rotate", [
    CKKS_Depth<0>, CKKS_Scale<"Same">, CKKS_Noise<["KeySwitch"]>,
    DeclareOpInterfaceMethods<CostOpInterface>],
    "`by` $offset"> {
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
    /// The offset modulo the number of slots.
    uint32_t getSteps() { return getOffset() % getType().getSlots(); }
  }];
}

def CKKS_ResizeOp : CKKS_UnaryOp<"resize", [
    CKKS_Depth<0>, CKKS_Scale<"Same">, CKKS_Noise<[]>, CKKS_Cost<["Pointwise"]>,
    CKKS_AcceptsDegreeTwo]> {
  let summary = "The same ciphertext, with another number of slots";
  let description = [{
    More slots repeat the input. For fewer, the input must already repeat with
    that period. Nothing is computed.
  }];
  let hasFolder = 1;
}

def CKKS_SumOp : CKKS_UnaryOp<"sum", [
    CKKS_Depth<0>, CKKS_Scale<"Expanded">]> {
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

def CKKS_LinearTransformOp : CKKS_Op<"linear_transform", [
    CKKS_Depth<1>, CKKS_Scale<"Expanded">]> {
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
// Loops
//===----------------------------------------------------------------------===//

def CKKS_PickOp : Op<CKKS_Dialect, "pick", [Pure]> {
  let summary = "A ciphertext or plaintext that depends on a loop's counter";
  let description = [{
    The choice numbered `counter` modulo their number. The counter is that of an
    `scf.for` from 0 in steps of 1, and the choices are defined before that
    loop. Nothing is computed.

    ```mlir
    %block = ckks.pick %i from %a, %b, %c : !ckks.ct<8>
    ```
  }];
  let arguments = (ins Index:$counter,
      Variadic<AnyTypeOf<[CKKS_Ciphertext, CKKS_Plaintext<1>]>>:$choices);
  let results = (outs AnyTypeOf<[CKKS_Ciphertext, CKKS_Plaintext<1>]>:$result);
  let assemblyFormat = [{
    $counter `from` $choices attr-dict `:` qualified(type($result))
    `` custom<ChoiceTypes>(ref($choices), type($choices), ref(type($result)))
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

//===----------------------------------------------------------------------===//
// Maintenance
//===----------------------------------------------------------------------===//

def CKKS_RelinearizeOp : CKKS_UnaryOp<"relinearize", [
    CKKS_Depth<0>, CKKS_Scale<"Relinearize">, CKKS_Noise<["KeySwitch"]>,
    CKKS_Cost<["Relinearization"]>]> {
  let summary = "Brings a product back to degree 1";
  let description = [{
    On a type without a level, it asks `--ckks-manage-levels` to relinearize
    here, if the value has degree 2.
  }];
}

def CKKS_RescaleOp : CKKS_UnaryOp<"rescale", [
    CKKS_Depth<0>, CKKS_Scale<"Rescale">, CKKS_Noise<["Rounding"]>,
    CKKS_Cost<["Rescale"]>]> {
  let summary = "Goes down one level, and divides the scale";
  let description = [{
    The ciphertext and its scale are divided by the primes that leave and
    multiplied by those that join, rounding to nearest. On a type without a
    level, it asks `--ckks-manage-levels` to rescale here.
  }];
}

def CKKS_DropLevelOp : CKKS_UnaryOp<"drop_level", [
    CKKS_Depth<0>, CKKS_Scale<"DropLevel">, CKKS_Noise<[]>,
    CKKS_Cost<["Pointwise"]>]> {
  let summary = "Goes down to a level whose primes are a subset";
  let description = [{
    The scale stays, and nothing is computed. On a type without a level, it asks
    `--ckks-manage-levels` to go down one level here.
  }];
}

def CKKS_BootstrapOp : CKKS_UnaryOp<"bootstrap", [
    CKKS_Depth<0>, CKKS_Scale<"Bootstrap">, CKKS_Noise<["Bootstrap"]>,
    CKKS_Cost<["Bootstrap"]>]> {
  let summary = "The same slots, at a high level";
  let description = [{
    `--ckks-manage-levels` writes one for each `ckks.bootstrap_site`. One
    that is written by hand is kept, and goes to the top level. That pass also
    notes the `bound` on the slots' absolute values, and whether they are `real`.
    `--ckks-expand-bootstrap` writes it out in other operations.
  }];
  let arguments = (ins CKKS_Ciphertext:$input, OptionalAttr<F64Attr>:$bound,
                       UnitAttr:$real);
}

def CKKS_BootstrapSiteOp : Op<CKKS_Dialect, "bootstrap_site", [
    Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "A place where a bootstrap is to go";
  let description = [{
    `--ckks-place-bootstraps` writes it, and `--ckks-manage-levels` turns it into
    a `ckks.bootstrap` that leaves `levels` levels to consume. Values with one
    number in `groups` are packed into one ciphertext, and share a bootstrap.

    ```mlir
    %y = ckks.bootstrap_site %x levels [12] groups [0] : !ckks.ct<8>
    ```

    In a loop it applies only to some `runs` of its users, which count from 0.
    Each of those has its own levels and group.

    ```mlir
    %y = ckks.bootstrap_site %x levels [12, 4] groups [0, 1] runs [6, 12]
        : !ckks.ct<8>
    ```
  }];
  let arguments = (ins CKKS_Ciphertext:$input, DenseI32ArrayAttr:$levels,
      DenseI32ArrayAttr:$groups,
      DefaultValuedAttr<DenseI32ArrayAttr, "{0}">:$runs);
  let results = (outs CKKS_Ciphertext:$result);
  let assemblyFormat = [{
    $input `levels` $levels `groups` $groups (`runs` $runs^)? attr-dict `:`
    qualified(type($input))
  }];
  let hasVerifier = 1;
}

def CKKS_ModRaiseOp : CKKS_UnaryOp<"mod_raise", [
    CKKS_Depth<0>, CKKS_Scale<"Bootstrap">, CKKS_Noise<["KeySwitch"]>,
    CKKS_Cost<["ModRaise"]>]> {
  let summary = "Reads a ciphertext at level 0 modulo more primes";
  let description = [{
    The first step of a bootstrap. It adds to each coefficient a multiple of
    level 0's modulus, so the result has all of the ring's slots. The ciphertext
    is under a sparse secret meanwhile, which keeps the multiples below 16. The
    result is multiplied by the integer that takes it to its scale.
  }];
}

def CKKS_PublicOp : Op<CKKS_Dialect, "public", [Pure, ConstantLike]> {
  let summary = "A plaintext that depends on public arguments";
  let description = [{
    Each element is the value of a step of the function's `#ckks.publics`. The
    compiler knows only its range. The evaluator computes and encodes it when it
    is given the public inputs.

    It lists a step for each element, or has `tiles` whose values are steps.
    Those must not overlap, and the slots outside them are zero.

    ```mlir
    %a = ckks.public [3, 3, 0, 7] : tensor<4xf64>
    %b = ckks.public tiles <4, strides [1], starts [0, 3], counts [2, 1],
                            values [3.0, 7.0]> : tensor<4xf64>
    ```
  }];
  let arguments = (ins OptionalAttr<DenseI32ArrayAttr>:$steps,
                       OptionalAttr<CKKS_TilesAttr>:$tiles);
  let results = (outs StaticShapeTensorOf<[F64]>:$result);
  let assemblyFormat = "(`tiles` $tiles^):($steps)? attr-dict `:` type($result)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def CKKS_DiagonalOp : Op<CKKS_Dialect, "diagonal", [Pure, ConstantLike]> {
  let summary = "A plaintext that is generated when the program is loaded";
  let description = [{ The diagonal repeats to fill the result. }];
  let arguments = (ins CKKS_DiagonalAttr:$value);
  let results = (outs CKKS_Plaintext<1>:$result);
  let assemblyFormat = "$value attr-dict `:` type($result)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def CKKS_TilesOp : Op<CKKS_Dialect, "tiles", [Pure, ConstantLike]> {
  let summary = "A plaintext that is filled from its tiles when the program is loaded";
  let arguments = (ins CKKS_TilesAttr:$value);
  let results = (outs StaticShapeTensorOf<[F64]>:$result);
  let assemblyFormat = "$value attr-dict `:` type($result)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

#endif // WEFT_DIALECT_CKKS_IR_CKKSOPS_TD
