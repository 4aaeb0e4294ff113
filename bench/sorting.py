"""An argmax and a sort as torch-mlir exports them, on inputs that are full of ties."""

import argparse

import numpy as np
from cases import limit_repeat
from harness import Measurement, measure
from programs import RANGE, Program

SORT_BITS = 8
# The scores of the argmax are multiples of this, a 256th of their range.
RESOLUTION = 2**-7


def argmax(count: int) -> Program:
    """The maximum occurs several times, and the first of those must be found."""
    text = f"""
#each = affine_map<(i) -> (i)>
#one = affine_map<(i) -> ()>
func.func @main(%x: tensor<{count}xf64> {{secret.secret, {RANGE},
    he.resolution = {RESOLUTION}}}) -> tensor<i64> {{
  %least = arith.constant dense<0xFFF0000000000000> : tensor<f64>
  %zero = arith.constant dense<0> : tensor<i64>
  %best:2 = linalg.generic {{indexing_maps = [#each, #one, #one],
                            iterator_types = ["reduction"]}}
      ins(%x : tensor<{count}xf64>) outs(%least, %zero : tensor<f64>, tensor<i64>) {{
  ^bb0(%score: f64, %maximum: f64, %index: i64):
    %i = linalg.index 0 : index
    %own = arith.index_cast %i : index to i64
    %greater = arith.maximumf %score, %maximum : f64
    %wins = arith.cmpf ogt, %score, %maximum : f64
    %next = arith.select %wins, %own, %index : i64
    linalg.yield %greater, %next : f64, i64
  }} -> (tensor<f64>, tensor<i64>)
  return %best#1 : tensor<i64>
}}
"""
    random = np.random.default_rng(count)
    scores = np.round(random.uniform(-1, 1, count) / RESOLUTION) * RESOLUTION
    scores[random.choice(count, 3)] = scores.max()
    return Program("argmax", text, [scores])


def sort(count: int) -> Program:
    """Half of the values lie beside another, from far away down to an exact tie."""
    vector = f"tensor<{count}xf64>"
    text = f"""
func.func @main(%x: {vector} {{secret.secret, {RANGE}}}) -> {vector} {{
  %sorted = tm_tensor.sort dimension(0) outs(%x : {vector}) {{
  ^bb0(%a: f64, %b: f64):
    %ordered = arith.cmpf ole, %a, %b : f64
    tm_tensor.yield %ordered : i1
  }} -> {vector}
  return %sorted : {vector}
}}
"""
    random = np.random.default_rng(count)
    half = random.uniform(-1, 1, count // 2)
    neighbours = half * (1 - 0.5 ** np.arange(count // 2))
    return Program("sort", text, [random.permutation(np.append(half, neighbours))])


def time_argmax(flags: argparse.Namespace, repeat: int) -> Measurement:
    """he-run's own check fails unless the index is the clear program's."""
    return measure(flags, argmax(1000), "", limit_repeat(flags, repeat), least_bits=2)


def time_sort(flags: argparse.Namespace, repeat: int) -> Measurement:
    options = f"precision={SORT_BITS}"
    repeat = limit_repeat(flags, repeat)
    return measure(flags, sort(128), options, repeat, least_bits=SORT_BITS)
