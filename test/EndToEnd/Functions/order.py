# RUN: %python %s
"""Sorted values are right at any tie. Indices are right, or refused at their own."""

import harness
import numpy as np

rng = np.random.default_rng(0)
FLAGS = ["--target=simulate", "--precision=8"]
WHOLE = ", he.resolution = 1.0"


def write(op, x, count, attributes="", where="dimension 0"):
    source = harness.tensor_type(x.shape)
    shape = (count, *x.shape[1:])
    result = harness.tensor_type(shape, "i64" if op == "argsort" else "f64")
    return f"""
      func.func @main(%x: {source} {{secret.secret, he.range = [0.0, 8.0]{attributes}}})
          -> {result} {{
        %y = he.{op} %x {where} : {source} -> {result}
        return %y : {result}
      }}"""


def check(op, x, expected, attributes="", where="dimension 0"):
    text = write(op, x, len(expected), attributes, where)
    return harness.check(text, [x], [expected], FLAGS).report


# Each column is a row to sort: from far apart, through ever nearer ties, to equal.
spreads = np.append(2.0 ** -np.arange(0, 16), 0)
x = 4 + 4 * rng.uniform(-1, 1, (7, len(spreads))) * spreads
x[:, 1] = [8, 0, 0, 8, 8, 0, 0]
check("sort", x, np.sort(x, axis=0))
check("sort", x, np.sort(x, axis=0)[::-1][2:4], where="dimension 0 descending from 2")

# Many short rows take a sorting network.
x = rng.integers(0, 64, (3, 10_000)) / 8 + rng.choice([0, 1e-3], (3, 10_000))
check("sort", x, np.sort(x, axis=0))

# Ties among the others do not matter to the places that are asked for.
x = np.array([1, 1, 7, 1, 5, 1.0])
check("argsort", x, np.array([2, 4]), where="dimension 0 descending")

# With a resolution, ties go as in a stable sort.
x = rng.integers(0, 4, (9, 3)).astype(float)
check("argsort", x, np.argsort(x, axis=0, kind="stable"), WHOLE)
later_first = 8 - np.argsort(x[::-1], axis=0, kind="stable")
check("argsort", x, later_first[3:], WHOLE, "dimension 0 from 3 {later_first}")

# A long argmax compares in groups, or without a resolution with the maximum.
x = rng.integers(0, 8, 300).astype(float)
x[[170, 171, 299]] = 8
check("argsort", x, np.array([170]), WHOLE, "dimension 0 descending")
x = np.tile(rng.uniform(1, 8, (16, 1)), 2100)
x[rng.integers(0, 16, 2100), np.arange(2100)] = 0.5
check("argsort", x, x.argmin(axis=0)[None])
