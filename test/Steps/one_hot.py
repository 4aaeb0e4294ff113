# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Every command takes the indices of a one-hot input, and checks them as such."""

import subprocess
from pathlib import Path

import numpy as np
import steps
import stored

TABLE = np.array([0.5, -1, 2, 1.25, 0])
SOURCE = f"""
func.func @main(%x: tensor<3xi32> {{secret.secret, he.range = [-2.0, 2.0],
                                   he.columns = ["a", "b", "c"]}}) -> f64 {{
  %table = arith.constant dense<{TABLE.tolist()}> : tensor<5xf64>
  %two = arith.constant dense<2> : tensor<3xi32>
  %shifted = arith.addi %x, %two : tensor<3xi32>
  %indices = arith.index_cast %shifted : tensor<3xi32> to tensor<3xindex>
  %half = arith.constant 0.5 : f64
  %sum = affine.for %t = 0 to 3 iter_args(%old = %half) -> f64 {{
    %i = tensor.extract %indices[%t] : tensor<3xindex>
    %entry = tensor.extract %table[%i] : tensor<5xf64>
    %decayed = arith.mulf %old, %half : f64
    %new = arith.addf %decayed, %entry : f64
    affine.yield %new : f64
  }}
  return %sum : f64
}}"""
x = np.array([2, -2, 0])
expected = [np.array(1 / 16 + TABLE[x + 2] @ [0.25, 0.5, 1])]

app = steps.App("app", SOURCE)
(given,) = stored.open_file("app/client.weft", 1)[0].inputs
assert given.one_hot and (given.shape, given.low, given.high) == ([3], -2, 2)
assert "3 in [-2, 2], in steps of 1, one-hot" in steps.run("inspect", "app").stdout
app.check([x], expected)
app.check([x], expected, key=app.pk)

encrypt = ["encrypt", "app", f"--key={app.sk}", "-o", "bad.ct"]
for words, bad in [
    (["element 1 ('b') is 3, outside the range [-2, 2]"], [0, 3, 0]),
    (["is 0.5, not a multiple of the resolution 1"], [0, 0, 0.5]),
]:
    steps.refused(words, *encrypt, *steps.save("input", [np.array(bad)]))

fields, _, payload = steps.split("app/client.weft")
for words, port, field, value in [
    ("a one-hot input must hold whole numbers", "inputs", "resolution", 0),
    ("does not fit", "inputs", "high", 1000),
    ("'odd'", "results", "one_hot", True),
]:
    signature, _ = stored.open_file("app/client.weft", 1)
    setattr(getattr(signature, port)[0], field, value)
    steps.join("odd", fields, stored.encode(stored.SIGNATURE, signature), payload)
    keys = ["--secret-key=odd.sk", "--eval-keys=odd.ek"]
    steps.refused([words], "keygen", "odd", *keys)

# The IR that a pass prints is a source too, with the same input.
Path("x.csv").write_text("c,a,b\n0,2,-2\n")
Path("samples.csv").write_text("a,b,c\n0,1,2\n-1,-2,0\n")
for name, passes in [
    ("source.mlir", []),
    ("prepared.mlir", ["--he-prepare"]),
    ("packed.mlir", ["--he-prepare", "--convert-tensor-to-ckks"]),
]:
    subprocess.run(["he-opt", "app.mlir", *passes, "-o", name], check=True)
    for flags in (
        ["--target=reference"],
        ["--target=simulate", "--calibrate=samples.csv"],
    ):
        steps.run(name, "--input=x.csv", "--check", "--output=y.npy", *flags)
        steps.assert_close([np.load("y.npy")], expected)
