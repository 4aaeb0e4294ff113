# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Plans for classifiers of tables, whose columns differ in size."""

import re
import subprocess
from pathlib import Path

import numpy as np

random = np.random.default_rng(0)
ROWS = random.uniform(-1, 1, (100, 16))
FIRST = random.normal(size=(16, 32)) / 4
SECOND = random.normal(size=(32, 2))
RELU = "%h = arith.maximumf %a, %zeros : tensor<1x32xf64>"
STEP = """%bit = arith.cmpf ogt, %a, %zeros : tensor<1x32xf64>
  %h = arith.uitofp %bit : tensor<1x32xi1> to tensor<1x32xf64>"""


def dense(matrix):
    shape = "x".join(map(str, matrix.shape))
    return f'dense<"0x{matrix.tobytes().hex()}"> : tensor<{shape}xf64>'


def write(activation, sizes=1.0):
    """A network whose first layer undoes the `sizes` of the columns."""
    np.save("samples.npy", ROWS * sizes)
    Path("net.mlir").write_text(f"""
func.func @f(%x: tensor<1x16xf64> {{secret.secret, he.batch}}) -> tensor<1x2xf64> {{
  %first = arith.constant {dense((FIRST.T / sizes).T.copy())}
  %second = arith.constant {dense(SECOND)}
  %zeros = arith.constant dense<0.0> : tensor<1x32xf64>
  %none = arith.constant dense<0.0> : tensor<1x2xf64>
  %a = linalg.matmul ins(%x, %first : tensor<1x16xf64>, tensor<16x32xf64>)
    outs(%zeros : tensor<1x32xf64>) -> tensor<1x32xf64>
  {activation}
  %y = linalg.matmul ins(%h, %second : tensor<1x32xf64>, tensor<32x2xf64>)
    outs(%none : tensor<1x2xf64>) -> tensor<1x2xf64>
  return %y : tensor<1x2xf64>
}}""")


def plan(options):
    """The IR after level management."""
    pipeline = f"--he-pipeline=calibrate=samples.npy target=avx2 {options}"
    printing = [
        "--mlir-print-ir-after=ckks-manage-levels",
        "--mlir-print-ir-module-scope",
    ]
    command = ["he-opt", "net.mlir", pipeline, "--mlir-disable-threading", *printing]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr


def get_value_bits(text):
    return int(re.search(r"value_bits = (\d+)", text)[1])


def count_rotation_keys(text):
    return len(set(re.findall(r"ckks.rotate \S+ by (\S+)", text)))


# Tiny columns widen the argument alone, and not every level.
for options in ("agreement=0.99", "precision=4 packing=elements"):
    write(RELU)
    even = get_value_bits(plan(options))
    write(RELU, sizes=np.logspace(-3, 3, 16))
    assert get_value_bits(plan(options)) <= even + 3, options

# No series suits a jump, so a small program is left to the element engine.
write(STEP)
text = plan("agreement=0.99")
assert "ckks.tiles" not in text
# The comparison's operand takes the range that intervals prove, and no guard.
assert "ckks.tie_guard" in text and "ckks.range_guard" not in text
# Large keys are traded for time, unless the user bounds them.
bounded = plan("agreement=0.99 max-key-bytes=100000000000")
assert count_rotation_keys(text) < count_rotation_keys(bounded)
