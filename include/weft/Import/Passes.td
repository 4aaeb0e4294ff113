// Passes that check a source program, and bring it into one form.

#ifndef WEFT_IMPORT_PASSES_TD
#define WEFT_IMPORT_PASSES_TD

include "mlir/Pass/PassBase.td"

def HEMarkSecrets : Pass<"he-mark-secrets", "::mlir::ModuleOp"> {
  let summary = "Mark arguments as secret, so that an exported file needs no editing";
  let description = [{
    Puts `secret.secret` on the `arguments` of the function `entry`. Without
    `entry`, the module must have one public function.
  }];
  let options = [
    Option<"entry", "entry", "std::string", "", "The function to compile">,
    ListOption<"arguments", "arguments", "unsigned",
               "The arguments to mark, counted from 0">
  ];
}

def HEPrepare : Pass<"he-prepare", "::mlir::ModuleOp"> {
  let summary = "Pick the entry function, and check it before any lowering";
  let description = [{
    Keeps only the entry: the first function with a secret argument, unless
    `entry` names one. Refuses unknown `secret.*` and `he.*` attributes, dynamic
    shapes, foreign dialects and NaNs. Gives an argument without a range the
    domain of an operation that reads it, or else [-1, 1], with a warning. Turns
    `he.range` on a ciphertext into a `ckks.promise`.

    Inlines calls, loads `dense_resource` constants, and drops each `cf.assert`
    that depends on an argument. Rewrites `tensor.generate`, `math.fma` of
    secrets, branches in a `linalg` body, HEIR's `tensor_ext.rotate`, and the
    operations of `tm_tensor` with simpler ones. Integers that depend on an
    argument become real numbers, and an argmax becomes an `he.argsort`. A
    softmax, however it is spelt, is written in the form that suits its range.

    With `calibrate`, an argument without a range takes one from its samples,
    and the samples stay with the function for `--convert-tensor-to-ckks`.
  }];
  let options = [
    Option<"entry", "entry", "std::string", "", "The function to compile">,
    ListOption<"calibrate", "calibrate", "std::string",
               "A file of samples for each argument, from which to take ranges">
  ];
}

#endif // WEFT_IMPORT_PASSES_TD
