# RUN: %python %s
"""Softmax on wide ranges, and with masks that depend on an argument."""

import harness
import numpy as np

rng = np.random.default_rng(0)
FLAGS = ["--target=simulate", "--precision=10"]
MASK = np.array([[1, 0, 1, 1, 0, 1], [0, 0, 0, 1, 0, 0.0]])


def write(bound, masking, secrecy):
    return f"""
      !m = tensor<2x6xf64>
      !b = tensor<2x6xi1>
      func.func @main(%x: !m {{secret.secret, he.range = [{-bound:f}, {bound:f}]}},
                      %keep: !b {secrecy}) -> !m {{
        {masking}
        %y = linalg.softmax dimension(1) ins(%masked : !m) outs(%x : !m) -> !m
        return %y : !m
      }}"""


def select(hidden):
    return f"""%hidden = {harness.constant(np.full((2, 6), hidden))[0]}
               %masked = arith.select %keep, %x, %hidden : !b, !m"""


def add(hidden):
    return f"""%hidden = {harness.constant(np.full((2, 6), hidden))[0]}
               %one = arith.constant dense<1.0> : !m
               %kept = arith.uitofp %keep : !b to !m
               %dropped = arith.subf %one, %kept : !m
               %bias = arith.mulf %dropped, %hidden : !m
               %masked = arith.addf %x, %bias : !m"""


LEAST = float(np.finfo(np.float32).min)
for secrecy in "", "{secret.secret}":
    for bound, masking in (
        (2, select(-np.inf)),
        (2, select(-1e9)),
        (2, add(LEAST)),
        (12, add(-1e4)),
    ):
        x = rng.uniform(-bound, bound, (2, 6))
        x[1, 3] = -bound
        powers = np.exp(x) * MASK
        expected = powers / powers.sum(axis=1, keepdims=True)
        harness.check(write(bound, masking, secrecy), [x, MASK], [expected], FLAGS)

    # A row that is all hidden has no softmax.
    try:
        harness.run(write(2, select(-np.inf), secrecy), [x / 6, 0 * MASK], 1, FLAGS)
    except AssertionError as refusal:
        assert "is broken" in str(refusal), refusal
    else:
        raise AssertionError("a row without scores was answered")
