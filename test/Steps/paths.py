# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""With samples, a tie in a product of comparisons is refused only if it shows."""

import numpy as np
import steps

T = "tensor<4xf64>"
FLAGS = ["--security=none", "--pipeline-options=log-n=10"]
CALIBRATE = ["--calibrate=xs.npy", "--calibrate=ys.npy"]
random = np.random.default_rng(0)
for name in ("xs", "ys"):
    np.save(name, random.uniform(-1, 1, (64, 4)))
WEIGHTS = np.array([1.0, -2.0, 0.5, 1e-6])


def make_source(combine):
    """`WEIGHTS * ((x > 0) combined with (y > 0))`"""
    secret = f"{T} {{secret.secret, he.range = [-1.0, 1.0]}}"
    return f"""func.func @f(%x: {secret}, %y: {secret}) -> {T} {{
      %zero = arith.constant dense<0.0> : {T}
      %weights = arith.constant dense<[1.0, -2.0, 0.5, 1.0e-6]> : {T}
      %p = arith.cmpf ogt, %x, %zero : {T}
      %q = arith.cmpf ogt, %y, %zero : {T}
      %a = arith.uitofp %p : tensor<4xi1> to {T}
      %b = arith.uitofp %q : tensor<4xi1> to {T}
      %both = {combine} %a, %b : {T}
      %r = arith.mulf %both, %weights : {T}
      return %r : {T}
    }}"""


def is_answered(app, x, y):
    x, y = np.array(x, float), np.array(y, float)
    return app.is_answered([x, y], [WEIGHTS * (x > 0) * (y > 0)], bits=8)


app = steps.App("and", make_source("arith.mulf"), *FLAGS, *CALIBRATE, "--precision=8")
assert is_answered(app, [1, 0.5, -1, 1], [1, 0.1, 1, -1])
# The other factor is zero, or the weight is too small to show.
assert is_answered(app, [0, -1, 0, 0], [-1, 0, -0.5, 1])
assert not is_answered(app, [0, 1, 1, 1], [1, 1, 1, 1])
assert not is_answered(app, [1, 0, 1, 1], [1, 0, 1, 1])
# Weights of opposite signs do not cancel in the bound.
assert not is_answered(app, [0, 0, 0, 1], [1, 1, 1, 1])
# Ever nearer to the tie, a result is right until it is refused.
answers = [
    is_answered(app, [1, side * distance, 1, 1], [1, 1, 1, 1])
    for distance in np.logspace(-2, -5, 10)
    for side in (-1, 1)
]
assert answers[0] and not answers[-1], answers

# Without a product, or without samples, every tie is refused.
for name, combine, flags in (("sum", "addf", CALIBRATE), ("bare", "mulf", [])):
    app = steps.App(
        name, make_source(f"arith.{combine}"), *FLAGS, *flags, "--precision=8"
    )
    assert not is_answered(app, [1, 1, 1, 0], [1, 1, 1, -1])
