// Passes that take a program from one dialect to the next.

#ifndef WEFT_CONVERSION_PASSES_TD
#define WEFT_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertLinalgToPacked
    : Pass<"convert-linalg-to-packed", "::mlir::func::FuncOp"> {
  let summary = "Turn the secret part of a tensor program into layers";
  let description = [{
    Work on public values is done in the clear. Padding, slices, transpositions
    and reshapes become the maps of the `packed.contract` that reads them, and
    factors after it, such as a batch norm's, go into its weights. A non-linear
    expression of one tensor becomes one `packed.map`, and a max pooling a
    tournament of such maps.

    Every argument and result must be a tensor of floats, and every result must be
    secret. A public argument may be a layer's weights or bias, and becomes a
    `ckks.public`. An operation that is no layer, such as a loop or an argmax, is
    refused at its line.
  }];
  let dependentDialects = ["::weft::packed::PackedDialect"];
}

def ConvertPackedToCKKS
    : Pass<"convert-packed-to-ckks", "::mlir::func::FuncOp"> {
  let summary = "Compute layers on the ciphertexts that hold their tensors";
  let description = [{
    Each contraction becomes rotations and products with `ckks.tiles` or scalars,
    by the cheapest packing algorithm for its layouts. The layouts of arguments
    and results become their `he.shape`, `he.layout` and `he.parts`.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"avx2\"",
           "The target to tune for">
  ];
  let dependentDialects = ["::weft::ckks::CKKSDialect"];
}

def ConvertTensorToCKKS
    : Pass<"convert-tensor-to-ckks", "::mlir::func::FuncOp"> {
  let summary = "Pack secret tensors into ciphertexts, and normalize loops";
  let description = [{
    A secret tensor becomes one or more ciphertexts, in a layout that the cost
    model picks. A chain of operations that is linear in a secret value becomes
    a `ckks.linear_transform`, and a non-linear expression of one value a
    `ckks.map`. An operation that has no lowering is refused at its line.

    A large program of layers is packed a layer at a
    time, as by `--convert-linalg-to-packed`, `--packed-assign-layouts` and
    `--convert-packed-to-ckks`. Any other is packed by following its elements.
    `packing=layers` or `packing=elements` makes that choice by hand.

    Each `ckks.map` is then replaced with polynomials over its operand's range,
    of the least degree that leaves the results `precision` bits. If the
    function has samples, the ranges that they reach are promised first. A
    promise that intervals do not prove gets a `ckks.guard`, and so does a
    comparison whose operand has no resolution.

    With an `agreement`, layers take their polynomials from
    `--packed-approximate`. For any other program, the margins between its classes
    give the precision.

    In tensor and `ckks` programs alike, work on public values is done in the
    clear. A loop becomes an `scf.for` from 0 in steps of 1 that carries only
    ciphertexts, and takes what depends on its counter from `ckks.pick`s.
    Iterations that differ in more than such operands are unrolled.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"avx2\"",
           "The target to tune for">,
    Option<"precision", "precision", "unsigned", "16",
           "Bits of precision of the results">,
    Option<"logN", "log-n", "unsigned", "0", "log2 of the ring's degree">,
    Option<"approximate", "approximate", "bool", "true",
           "Replace each ckks.map with polynomials, and add the guards">,
    Option<"guard", "guard", "bool", "true",
           "Check promises and ties under encryption">,
    Option<"packingMode", "packing", "std::string", "\"auto\"",
           "How to pack tensors: auto, layers or elements">,
    Option<"agreement", "agreement", "double", "0",
           "In place of a precision: the share of inputs that must get the "
           "clear model's class">
  ];
  let dependentDialects = ["::mlir::scf::SCFDialect",
                           "::weft::ckks::CKKSDialect",
                           "::weft::packed::PackedDialect"];
}

def ConvertCKKSToRNS : Pass<"convert-ckks-to-rns", "::mlir::ModuleOp"> {
  let summary = "Lower managed ciphertexts to polynomials";
  let description = [{
    A ciphertext becomes two or three polynomials, and a key switch becomes
    `rns.mod_up`, `rns.key_product` and `rns.mod_down` over a gadget that is
    still open. A switch at a product's scale gets the `slack` that its noise
    allows. The plan becomes an `rns.ring`, and what a client must know of each
    function an `rns.signature`.

    If the plan has powers of two, a polynomial becomes the digits of big
    integers. Products go through `rns.crt`, transforms and `rns.icrt`, with as
    few primes as their size needs, and keys are switched modulo Q^2.
  }];
  let options = [
    Option<"arithmetic", "arithmetic", "std::string", "",
           "int32, int64, fp64 or ifma; by default, the emitter's fastest">,
    Option<"icrt", "icrt", "std::string", "\"matrix\"",
           "The form of the inverse CRT: matrix or garner">,
    Option<"gpu", "gpu", "std::string", "\"datacenter\"",
           "datacenter, or consumer to choose the arithmetic for a GPU whose "
           "FP64 is slow">
  ];
  let dependentDialects = ["::weft::rns::RNSDialect"];
}

#endif // WEFT_CONVERSION_PASSES_TD
