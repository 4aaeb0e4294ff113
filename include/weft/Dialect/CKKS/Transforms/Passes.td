// Passes over the ckks dialect.

#ifndef WEFT_DIALECT_CKKS_TRANSFORMS_PASSES_TD
#define WEFT_DIALECT_CKKS_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def CKKSBsgs : Pass<"ckks-bsgs", "::mlir::func::FuncOp"> {
  let summary = "Expand linear transforms into baby and giant steps";
  let description = [{
    Replaces each `ckks.linear_transform` with rotations of its input (the baby
    steps), sums of their products with shifted diagonals, and rotations of
    those sums (the giant steps). Replaces each `ckks.sum` with rotations and
    additions.
  }];
  let options = [
    Option<"split", "split", "bool", "true",
           "Use giant steps; otherwise rotate once for each diagonal">
  ];
  let statistics = [
    Statistic<"numSaved", "rotations-saved",
              "Rotations saved against one for each diagonal">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CKKSSelectParams : Pass<"ckks-select-params", "::mlir::ModuleOp"> {
  let summary = "Choose the ring and the level chain";
  let description = [{
    Finds the narrowest scales that give the module's one function `precision`
    bits, by simulating it with modelled noise. Then finds the smallest secure
    ring that holds a level chain for them, with room for key switching, and
    records the cheapest such chain as `ckks.plan`. A module that has a plan
    keeps it.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"avx2\"",
           "The target whose costs decide">,
    Option<"precision", "precision", "unsigned", "16",
           "The bits of precision of the results">,
    Option<"security", "security", "std::string", "\"128\"",
           "128, 192, 256 or none">,
    Option<"word", "word", "unsigned", "0",
           "32 or 64; by default, what suits the target">,
    Option<"logN", "log-n", "unsigned", "0",
           "log2 of the ring's degree; by default, the least that will do">,
    Option<"dnum", "dnum", "unsigned", "0",
           "The number of digits to leave room for; by default, any">,
    Option<"chain", "chain", "std::string", "\"auto\"",
           "nested, sliding or auto">
  ];
}

def CKKSManageLevels : Pass<"ckks-manage-levels", "::mlir::func::FuncOp"> {
  let summary = "Give every ciphertext a level and an exact scale";
  let description = [{
    Follows the module's `ckks.plan`. A product is relinearized and rescaled
    only when a user needs that, so a sum of products pays once. A value's
    magnitude and its splat factors go into its scale. Addends are matched by
    integer multipliers. Fails if a value could overflow its level. A function
    that has levels keeps them.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

#endif // WEFT_DIALECT_CKKS_TRANSFORMS_PASSES_TD
