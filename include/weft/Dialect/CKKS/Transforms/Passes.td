// Passes over the ckks dialect.

#ifndef WEFT_DIALECT_CKKS_TRANSFORMS_PASSES_TD
#define WEFT_DIALECT_CKKS_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def CKKSBsgs : Pass<"ckks-bsgs", "::mlir::func::FuncOp"> {
  let summary = "Do linear transforms in baby and giant steps";
  let description = [{
    Finds the products of a matrix and a ciphertext: each `ckks.linear_transform`,
    and each sum of a ciphertext's rotations times plaintexts. Where the cost
    model says that it pays, replaces them with rotations of the ciphertext (the
    baby steps), sums of their products with shifted diagonals, and rotations of
    those sums (the giant steps). So 64 diagonals take as few as 14 rotations
    rather than 63. Matrices on one ciphertext share their baby steps.

    Expands each `ckks.polynomial` into products, by the Paterson-Stockmeyer
    method, and each `ckks.sum` into a rotate-and-sum. Where it is cheaper, two
    rounds of any rotate-and-sum become one round of radix 4.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"avx2\"",
           "The target whose costs decide">,
    Option<"split", "split", "bool", "true",
           "Otherwise only expand: a rotation for each diagonal, and radix 2">,
    Option<"hoisted", "hoisted", "bool", "true",
           "Whether --rns-hoist will run, which makes baby steps cheap">
  ];
  let statistics = [
    Statistic<"numTransforms", "transforms", "Sums and transforms rewritten">,
    Statistic<"numSaved", "rotations-saved",
              "Rotations saved against one for each diagonal">,
    Statistic<"numRadixFour", "radix-four", "Pairs of doublings merged">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CKKSSelectParams : Pass<"ckks-select-params", "::mlir::ModuleOp"> {
  let summary = "Choose the ring and the level chain";
  let description = [{
    Finds the smallest scales that give the module's one function `precision`
    bits, by simulating it with modelled noise. Then prices each word size and
    kind of level chain in two rings: the smallest secure one that has room for
    key switching, and the next larger. It records the cheapest as `ckks.plan`. A
    module that has a plan keeps it.

    A program gets a plan that bootstraps if its multiplicative depth is too great
    for a secure ring, or if that is cheaper. The pass then chooses the slim or
    standard order, the radices of CoeffsToSlots and SlotsToCoeffs, and the levels
    between two bootstraps, for the least amortized time of the program's
    multiplications. Each choice is priced at its best dnum.

    If no dnum keeps the keys within `max-key-bytes`, some rotations are first
    rewritten as sequences of others, so that fewer rotation keys are needed.

    If `primes` are given, each makes one level. Where values would then overflow,
    each level takes as few primes as its rescale needs. `instances` is recorded
    as `ckks.instances`.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"avx2\"",
           "The target whose costs decide">,
    Option<"precision", "precision", "unsigned", "16",
           "The bits of precision of the results">,
    Option<"security", "security", "std::string", "\"128\"",
           "128, 192, 256 or none">,
    Option<"word", "word", "unsigned", "0",
           "32 or 64; by default, the cheapest">,
    Option<"logN", "log-n", "unsigned", "0",
           "log2 of the ring's degree; by default, the cheapest">,
    Option<"dnum", "dnum", "unsigned", "0",
           "The number of digits to leave room for; by default, any">,
    Option<"maxKeyBytes", "max-key-bytes", "uint64_t", "0",
           "A bound on the evaluation keys in memory; by default, none">,
    Option<"preset", "preset", "std::string", "",
           "seal, heax-a, heax-b or heax-c">,
    ListOption<"primes", "primes", "uint64_t",
               "The ciphertexts' primes; by default, the cheapest">,
    ListOption<"specialPrimes", "special-primes", "uint64_t",
               "The primes that only keys have; by default, the cheapest">,
    Option<"instances", "instances", "unsigned", "1",
           "The independent sets of inputs that one evaluation takes">,
    Option<"chain", "chain", "std::string", "\"auto\"",
           "nested, sliding or auto">,
    Option<"scaleBits", "scale-bits", "unsigned", "0",
           "log2 of the scale of a value of magnitude 1; by default, the least "
           "that gives the precision">,
    Option<"bootstrap", "bootstrap", "std::string", "\"auto\"",
           "slim, standard, none or auto">,
    Option<"levels", "levels", "unsigned", "0",
           "The levels between two bootstraps; by default, the cheapest">,
    Option<"bootstrapBits", "bootstrap-bits", "unsigned", "0",
           "The bits of precision of one bootstrap; by default, the least that "
           "give the precision">,
    Option<"representation", "representation", "std::string", "",
           "rns or bigint; by default, that of the module's plan, or else rns">,
    Option<"gpu", "gpu", "std::string", "\"datacenter\"",
           "datacenter, or consumer to choose the word for a GPU whose FP64 is "
           "slow">
  ];
}

def CKKSPlaceBootstraps : Pass<"ckks-place-bootstraps", "::mlir::func::FuncOp"> {
  let summary = "Choose which values are bootstrapped, and to what level";
  let description = [{
    Writes a `ckks.bootstrap_site` for each value that must be bootstrapped, so
    that no path consumes more levels than the module's `ckks.plan` has between
    two bootstraps. The sites are where they cost the least in all, which is where
    few ciphertexts are live. Each leaves only the levels that its users consume,
    and real or sparse ciphertexts share a bootstrap where that pays.

    Does nothing if the plan does not bootstrap, or if the function already has
    levels or sites.
  }];
  let statistics = [
    Statistic<"numValues", "values", "Values bootstrapped in one evaluation">
  ];
}

def CKKSManageLevels : Pass<"ckks-manage-levels", "::mlir::func::FuncOp"> {
  let summary = "Give every ciphertext a level and an exact scale";
  let description = [{
    Follows the module's `ckks.plan`. A product is relinearized and rescaled
    only when a user needs that, so a sum of products pays once. A value's
    scale is chosen to suit its magnitude, and a product with a splat constant only
    changes the scale. Addends with different scales are multiplied by integers
    to match. Fails if a value could overflow its level's modulus. A function that
    has levels keeps them.

    Each `ckks.bootstrap_site` becomes a bootstrap. A function that has no site
    gets those that `--ckks-place-bootstraps` would write. A loop is unrolled until
    its levels and scales repeat, and stays a loop from there.

    Each `ckks.guard` is written out at the lowest levels. Last, the pass
    simulates the function, and records each result's planned error.
  }];
  let options = [
    Option<"precision", "precision", "unsigned", "0",
           "Bits of precision that decryption insists on; by default the plan's">
  ];
  let statistics = [
    Statistic<"numBootstraps", "bootstraps", "Bootstraps in one evaluation">,
    Statistic<"numLoops", "loops", "Loops that stay rolled">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CKKSExpandBootstrap : Pass<"ckks-expand-bootstrap", "::mlir::ModuleOp"> {
  let summary = "Write each bootstrap out in other operations";
  let description = [{
    A bootstrap becomes ScaleDown, ModRaise, SubSum if its slots are sparse,
    CoeffsToSlots, EvalMod and SlotsToCoeffs. In the slim order, SlotsToCoeffs
    comes before ModRaise instead.

    CoeffsToSlots and SlotsToCoeffs are factored DFTs, in baby and giant steps.
    EvalMod is a polynomial for a cosine, fitted at the integers, followed by
    double angles. Real slots take one EvalMod and complex ones two. Later passes
    work on the result as on any other code.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"avx2\"",
           "The target whose costs decide">,
    Option<"hoisted", "hoisted", "bool", "true",
           "Whether --rns-hoist will run, which makes baby steps cheap">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CKKSExpandOps : Pass<"ckks-expand-ops", "::mlir::func::FuncOp"> {
  let summary = "Write the operations of other dialects out in ckks operations";
  let description = [{
    Expands each operation that implements `ExpandOpInterface`, if it has a level
    or its scale rule is `Expanded`. The pipeline runs this pass before
    `--ckks-bsgs`, and again after `--ckks-manage-levels`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

#endif // WEFT_DIALECT_CKKS_TRANSFORMS_PASSES_TD
