# RUN: %python %s
"""Weights and biases that are public arguments are packed a layer at a time."""

import subprocess
import tempfile

import numpy as np
from harness import check, pipeline, tensor_type

SECRET = "{secret.secret, he.range = [-1.0, 1.0]}"
PUBLIC = "{he.range = [-1.0, 1.0]}"
random = np.random.default_rng(0)


def draw(*shape):
    return random.integers(-64, 65, shape) / 64


def write_dense(rows, inputs, outputs, element="f64", weights="%w"):
    """x w^T - b, squared, with the weights first among the arguments."""
    x, w, t, b, y = (
        tensor_type(shape, element)
        for shape in (
            (rows, inputs),
            (outputs, inputs),
            (inputs, outputs),
            (outputs,),
            (rows, outputs),
        )
    )
    return f"""
    func.func @f(%w: {w} {PUBLIC}, %x: {x} {SECRET}, %b: {b} {PUBLIC}) -> {y} {{
      %squares = arith.mulf %w, %w : {w}
      %e = tensor.empty() : {t}
      %t = linalg.transpose ins({weights} : {w}) outs(%e : {t}) permutation = [1, 0]
      %zero = arith.constant dense<0.0> : {y}
      %p = linalg.matmul ins(%x, %t : {x}, {t}) outs(%zero : {y}) -> {y}
      %bias = linalg.broadcast ins(%b : {b}) outs(%zero : {y}) dimensions = [0]
      %d = arith.subf %p, %bias : {y}
      %y = arith.mulf %d, %d : {y}
      return %y : {y}
    }}"""


def check_dense(rows, inputs, outputs, flags, element="f64"):
    w, x, b = draw(outputs, inputs), draw(rows, inputs), draw(outputs)
    program = write_dense(rows, inputs, outputs, element)
    check(program, [w, x, b], [(x @ w.T - b) ** 2], ["--precision=10", *flags])


def check_convolution(channels, size, flags):
    """A padded convolution with a flipped kernel, a bias, and a factor after it."""
    x, w = draw(1, channels, size), draw(4, channels, 3)
    b, g = draw(4), draw(4)
    X, W, B, Y = map(tensor_type, (x.shape, w.shape, b.shape, (1, 4, size)))
    P = tensor_type((1, channels, size + 2))
    program = f"""
    func.func @f(%x: {X} {SECRET}, %w: {W} {PUBLIC}, %b: {B} {PUBLIC},
                 %g: {B} {PUBLIC}) -> {Y} {{
      %zero = arith.constant 0.0 : f64
      %padded = tensor.pad %x low[0, 0, 1] high[0, 0, 1] {{
      ^bb0(%n: index, %c: index, %i: index):
        tensor.yield %zero : f64
      }} : {X} to {P}
      %e = tensor.empty() : {Y}
      %bias = linalg.broadcast ins(%b : {B}) outs(%e : {Y}) dimensions = [0, 2]
      %gain = linalg.broadcast ins(%g : {B}) outs(%e : {Y}) dimensions = [0, 2]
      %flipped = linalg.generic {{
          indexing_maps = [affine_map<(o, i, k) -> (o, i, k)>],
          iterator_types = ["parallel", "parallel", "parallel"]}} outs(%w : {W}) {{
      ^bb0(%old: f64):
        %o = linalg.index 0 : index
        %i = linalg.index 1 : index
        %k = linalg.index 2 : index
        %last = arith.constant 2 : index
        %from = arith.subi %last, %k : index
        %weight = tensor.extract %w[%o, %i, %from] : {W}
        linalg.yield %weight : f64
      }} -> {W}
      %c = linalg.conv_1d_ncw_fcw ins(%padded, %flipped : {P}, {W})
          outs(%bias : {Y}) -> {Y}
      %y = linalg.mul ins(%gain, %c : {Y}, {Y}) outs(%e : {Y}) -> {Y}
      return %y : {Y}
    }}"""
    padded = np.pad(x[0], ((0, 0), (1, 1)))
    y = sum(w[:, :, 2 - k] @ padded[:, k : k + size] for k in range(3)) + b[:, None]
    check(program, [x, w, b, g], [(g[:, None] * y)[None]], ["--precision=10", *flags])


SMALL = ["--security=none", pipeline(packing="layers", log_n=10)]
# Diagonals, and a ciphertext for each feature or channel.
check_dense(3, 20, 6, SMALL)
check_dense(512, 5, 3, [*SMALL, "--target=auto"])
check_convolution(3, 10, [*SMALL, "--target=auto"])
check_convolution(3, 500, SMALL)
# An f16 cannot count to 3,000, as the numbers of these weights do.
check_dense(2, 100, 30, [*SMALL, "--target=simulate"], element="f16")
# The element engine refuses so many multiply-adds.
check_dense(2100, 256, 128, ["--target=simulate"])

# Each sample has its own weights.
with tempfile.TemporaryDirectory() as folder:
    flags = []
    for name, shape in ("w", (6, 20)), ("x", (3, 20)), ("b", (6,)):
        np.save(f"{folder}/{name}.npy", draw(100, *shape))
        flags.append(f"--calibrate={folder}/{name}.npy")
    check_dense(3, 20, 6, [*SMALL, *flags])

# Arithmetic on a public argument is left to the element engine.
squared = write_dense(3, 20, 6, weights="%squares")
w, x, b = draw(6, 20), draw(3, 20), draw(6)
check(squared, [w, x, b], [(x @ (w * w).T - b) ** 2], ["--target=simulate"])
command = ["he-opt", "--he-prepare", "--convert-linalg-to-packed"]
done = subprocess.run(command, input=squared, capture_output=True, text=True)
assert "may only move a public argument" in done.stderr, done.stderr
