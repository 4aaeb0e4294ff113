# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""From usual inputs to ones that take a hidden value far beyond its range, or
towards a pole, every result of the separate steps is right or refused."""

import math
import re
import sys

import harness
import numpy as np
import steps
import stored

FACTORS = np.concatenate([1 + np.geomspace(0.01, 1, 24), np.geomspace(2.1, 1000, 24)])
USUAL = 100
SIZE = 8
rng = np.random.default_rng(0)
# Flags for he-run compile take the place of these.
FLAGS = sys.argv[1:] or ["--security=none", "--pipeline-options=log-n=10"]
HEAD = f"!v = tensor<{SIZE}xf64>\n"


def splat(name, value):
    return f"%{name} = arith.constant dense<{value:e}> : !v\n"


def function(body, bound, result="!v"):
    return f"""{HEAD}func.func @f(
        %x: !v {{secret.secret, he.range = [{-bound:e}, {bound:e}]}}) -> {result} {{
      {body}
      return %r : {result}
    }}"""


def sweep(name, source, clear, draw, beyond, bits=12, is_calibrated=False, levels=0):
    """`draw` gives a usual input, and `beyond` one that is so many times too far."""
    flags = [*FLAGS, f"--precision={bits}"]
    if levels:
        # The reference takes too long over hundreds of bootstraps.
        flags += [f"--pipeline-options=levels={levels}", "--target=auto"]
        options = [flag.split("=", 1)[1] for flag in flags if "pipeline" in flag]
        flags = [flag for flag in flags if "pipeline" not in flag]
        flags.append(f"--pipeline-options={' '.join(options)}")
    if is_calibrated:
        np.save("samples.npy", [draw() for _ in range(100)])
        flags.append("--calibrate=samples.npy")
    app = steps.App(name, source, *flags)
    server = stored.read_server(f"{name}/server.weft")[2]
    assert bool(re.search(r"bootstraps = [1-9]", server)) == bool(levels), name

    inputs = [draw() for _ in range(USUAL)] + [beyond(factor) for factor in FACTORS]
    pairs = []
    for i, x in enumerate(inputs):
        app.encrypt([x], f"{i}.in")
        pairs += [f"--input={i}.in", "-o", f"{i}.out"]
    app.eval(*pairs)
    answered = [
        app.is_decrypted(f"{i}.out", [clear(x)], bits) for i, x in enumerate(inputs)
    ]
    usual, rare = sum(answered[:USUAL]), sum(answered[USUAL:])
    print(f"{name}: answered {usual} of {USUAL} usual, {rare} of {len(FACTORS)} rare")
    assert usual >= 0.99 * USUAL and rare < len(FACTORS), name


def uniform():
    return rng.uniform(-1, 1, SIZE)


def with_outlier(factor):
    x = uniform()
    x[rng.integers(SIZE)] = factor * rng.choice([-1, 1])
    return x


UNIT = "{he.range = [-1.0, 1.0]}"
PROMISED = "%p = arith.addf %x, %x {he.range = [-2.0, 2.0]} : !v\n"

sweep(
    "tanh",
    function(PROMISED + "%r = math.tanh %p : !v", 1000),
    lambda x: np.tanh(2 * x),
    uniform,
    with_outlier,
)

# With one slot, a result that wraps its modulus shows no other sign.
power = (
    PROMISED
    + """%zero = arith.constant dense<0.0> : tensor<f64>
  %s = arith.mulf %p, %p : !v
  %r = linalg.dot ins(%s, %s : !v, !v) outs(%zero : tensor<f64>) -> tensor<f64>"""
)
sweep(
    "power",
    function(power, 1000, "tensor<f64>"),
    lambda x: np.array(np.sum((2 * x) ** 4)),
    uniform,
    with_outlier,
)

first, second = rng.normal(size=(2, SIZE, SIZE)) / 2
network = (
    splat("zero", 0)
    + f"""%w = {harness.constant(first)[0]}
  %v = {harness.constant(second)[0]}
  %h = linalg.matvec ins(%w, %x : tensor<8x8xf64>, !v) outs(%zero : !v) -> !v
  %a = math.tanh %h : !v
  %g = linalg.matvec ins(%v, %a : tensor<8x8xf64>, !v) outs(%zero : !v) -> !v
  %r = math.erf %g : !v"""
)


def infer(x):
    return np.array([math.erf(g) for g in second @ np.tanh(first @ x)])


def normal():
    return rng.normal(size=SIZE) / 2


def stretched(factor):
    """Its largest hidden value is so many times the largest of 100 usual ones."""
    x = normal()
    return x * factor * 2.5 / np.abs(first @ x).max()


for name, levels in (("network", 0), ("deep_network", 7)):
    sweep(
        name,
        function(network, 1e5),
        infer,
        normal,
        stretched,
        is_calibrated=True,
        levels=levels,
    )

# Towards the pole of a reciprocal root, and of a promised divisor.
NORM = """%zero = arith.constant dense<0.0> : tensor<f64>
  %s = linalg.dot ins(%x, %x : !v, !v) outs(%zero : tensor<f64>) -> tensor<f64>
  %i = math.rsqrt %s : tensor<f64>
  %e = tensor.empty() : !v
  %b = linalg.broadcast ins(%i : tensor<f64>) outs(%e : !v) dimensions = [0]
  %r = arith.mulf %x, %b : !v"""


def quiet(factor):
    x = uniform()
    return x / np.linalg.norm(x) * np.sqrt(0.8 / factor)


sweep(
    "norm",
    function(NORM, 1),
    lambda x: x / np.linalg.norm(x),
    uniform,
    quiet,
    is_calibrated=True,
)

RATIO = (
    splat("one", 1)
    + """%d = arith.addf %x, %one {he.range = [0.0625, 2.0]} : !v
  %r = arith.divf %one, %d : !v"""
)


def above_pole():
    return rng.uniform(0.0625, 2, SIZE) - 1


def near_pole(factor):
    x = above_pole()
    x[rng.integers(SIZE)] = 0.0625 / factor - 1
    return x


sweep("ratio", function(RATIO, 1), lambda x: 1 / (x + 1), above_pole, near_pole)

# A promise in a loop that bootstraps.
LOOP = (
    splat("half", 0.5)
    + f"""%r = affine.for %i = 0 to 8 iter_args(%v = %half) -> !v {{
    %s = arith.mulf %v, %v : !v
    %t = arith.subf %x, %s : !v
    %n = arith.mulf %t, %half {UNIT} : !v
    affine.yield %n : !v
  }}"""
)


def iterate(x):
    v = np.full(SIZE, 0.5)
    with np.errstate(over="ignore"):
        for _ in range(8):
            v = (x - v * v) / 2
    return v


def pushed(factor):
    x = uniform()
    x[rng.integers(SIZE)] = 2 * factor + 0.25
    return x


sweep(
    "loop",
    function(LOOP, 2001),
    iterate,
    lambda: 0.9 * uniform(),
    pushed,
    bits=8,
    levels=4,
)
