# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s
"""A plan spends no more precision, and no more keys, than it needs."""

import re
import subprocess

import numpy as np
from harness import check, constant, pipeline, run
from networks import Network

SAMPLES, TESTS = 200, 32


def write_network(activation):
    """A network of about 1,500 weights, and inputs for it."""
    random = np.random.default_rng(1)
    network = Network(random, random.uniform(-1, 1, (SAMPLES + TESTS, 30)))
    hidden = getattr(network, activation)(network.dense(network.input, 48))
    return network.write(network.dense(hidden, 1)), network.input.data


for activation, precision in (("relu", 6), ("silu", 6), ("silu", 14)):
    program, inputs = write_network(activation)
    np.save("samples.npy", inputs[:SAMPLES])
    flags = ["--secret=0", "--calibrate=samples.npy", f"--precision={precision}"]
    flags += ["--target=simulate", "--check", f"--pipeline-options=instances={TESTS}"]
    bits = run(program, [inputs[SAMPLES:]], 1, flags).report["precision_bits"]
    print(activation, precision, bits)
    assert precision <= bits <= precision + 5

command = ["he-opt", "--he-report=secret=0 target=cuda"]
report = subprocess.check_output(command, input=write_network("relu")[0], text=True)
assert int(re.search(r"keys, (\d+) bytes", report)[1]) < 2e9, report

# Programs with little or no approximation, where the noise is the error.
random = np.random.default_rng(0)
weights = random.normal(size=(32, 8)) / 10
W, W_TYPE = constant(weights)
X, Y = "tensor<1x32xf64>", "tensor<1x8xf64>"
PRODUCT = f"""
  %w = {W}
  %zero = arith.constant dense<0.0> : {Y}
  %p = linalg.matmul ins(%x, %w : {X}, {W_TYPE}) outs(%zero : {Y}) -> {Y}"""
SUM_OF_SQUARES = f"""
  %zero = arith.constant dense<0.0> : tensor<1xf64>
  %squares = arith.mulf %x, %x : {X}
  %y = linalg.reduce {{ arith.addf }} ins(%squares : {X})
      outs(%zero : tensor<1xf64>) dimensions = [1]"""

np.save("samples.npy", random.normal(size=(SAMPLES, 1, 32)))
x = random.normal(size=(TESTS, 1, 32))


def check_spending(body, kind, y, precision, x=x):
    program = f"func.func @f(%x: {X} {{secret.secret}}) -> {kind} {{{body}\n"
    program += f"return %y : {kind}\n}}"
    flags = [f"--precision={precision}", "--calibrate=samples.npy", "--check"]
    flags += ["--target=simulate", pipeline(instances=TESTS)]
    bits = check(program, [x], [y], flags).report["precision_bits"]
    # Those bits count from a result's largest element, if that is above 1.
    unit = max(1, np.abs(y).reshape(TESTS, -1).max(axis=1).min())
    assert precision < bits <= precision + 5 + np.log2(unit), (body, bits)


for precision in 8, 16:
    for operation, y in (
        ("arith.negf %p", -x @ weights),
        ("arith.mulf %p, %p", (x @ weights) ** 2),
        ("math.tanh %p", np.tanh(x @ weights)),
    ):
        check_spending(f"{PRODUCT}\n%y = {operation} : {Y}", Y, y, precision)

# One number, which is never near zero, is planned for a unit above 1.
for precision in 8, 16:
    check_spending(SUM_OF_SQUARES, "tensor<1xf64>", (x * x).sum(axis=2), precision)

# A guard on the mean would need far more than 6 bits, so the plan does without.
SQUARE_OF_MEAN = f"""
  %zero = arith.constant dense<0.0> : tensor<1xf64>
  %share = arith.constant dense<0.03125> : tensor<1xf64>
  %sum = linalg.reduce {{ arith.addf }} ins(%x : {X})
      outs(%zero : tensor<1xf64>) dimensions = [1]
  %mean = arith.mulf %sum, %share : tensor<1xf64>
  %y = arith.mulf %mean, %mean : tensor<1xf64>"""
check_spending(SQUARE_OF_MEAN, "tensor<1xf64>", x.mean(axis=2) ** 2, precision=6)

# A cube is steepest at the ends of the accepted range, so its worst error is there.
ends = random.choice([-7.0, 7.0], x.shape)
CUBE = f"%square = arith.mulf %x, %x : {X}\n%y = arith.mulf %square, %x : {X}"
check_spending(CUBE, X, ends**3, precision=10, x=ends)
