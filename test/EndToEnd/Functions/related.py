# RUN: %python %s
"""Ranges that see how values are related. Plain intervals refuse each program."""

import harness
import numpy as np

rng = np.random.default_rng(0)
FLAGS = ["--target=simulate", "--precision=8"]


def check(low, high, body, function, *flags, attributes=""):
    """`body` makes %z from %x and %y. They start with both ends of their range."""
    x, y = rng.uniform(low, high, (2, 4))
    x[:2], y[:2] = (low, high), (low, low)
    argument = f"!v {{secret.secret, he.range = [{low:f}, {high:f}]{attributes}}}"
    text = f"""
      !v = tensor<4xf64>
      !s = tensor<f64>
      func.func @main(%x: {argument}, %y: {argument}) -> !v {{
        %zero = arith.constant dense<0.0> : !s
        %least = arith.constant dense<0xFFF0000000000000> : !s
        %one = arith.constant dense<1.0> : !v
        {body}
        return %z : !v
      }}"""
    return harness.check(text, [x, y], [function(x, y)], [*FLAGS, *flags]).report


def reduce(name, combiner, operand, start):
    return f"""%total = linalg.reduce {{ arith.{combiner} }}
                   ins({operand} : !v) outs({start} : !s) dimensions = [0]
               {name} = linalg.broadcast ins(%total : !s) outs(%x : !v) dimensions = [0]
            """


MINIMUM = "%m = arith.minimumf %x, %y : !v \n %z = arith.divf %one, %m : !v"
for packing in "elements", "layers":
    flag = harness.pipeline(packing=packing)
    check(2, 20, MINIMUM, lambda x, y: 1 / np.minimum(x, y), flag)

MAXIMUM = reduce("%m", "maximumf", "%x", "%least")
BELOW = """%d = arith.subf %m, %x : !v
           %z = math.log1p %d : !v"""
check(0, 3, MAXIMUM + BELOW, lambda x, _: np.log1p(x.max() - x))

IS_MAXIMUM = """%is = arith.cmpf oeq, %x, %m : !v
                %z = arith.uitofp %is : tensor<4xi1> to !v"""
check(0, 3, MAXIMUM + IS_MAXIMUM, lambda x, _: x == x.max())

LOWER = """%m = arith.minimumf %x, %one : !v
           %is = arith.cmpf ole, %x, %m : !v
           %z = arith.uitofp %is : tensor<4xi1> to !v"""
check(0, 3, LOWER, lambda x, _: x <= 1)

TOP_TWO = """%top = he.sort %x dimension 0 descending from 1 : !v -> tensor<1xf64>
    %second = tensor.collapse_shape %top [] : tensor<1xf64> into !s
    %m = linalg.broadcast ins(%second : !s) outs(%x : !v) dimensions = [0]
    %is = arith.cmpf oge, %x, %m : !v
    %z = arith.uitofp %is : tensor<4xi1> to !v"""
check(0, 3, TOP_TWO, lambda x, _: x >= np.sort(x)[-2])

SHARES = f"""%squares = arith.mulf %x, %x : !v
             {reduce("%sums", "addf", "%squares", "%zero")}
             %norms = math.sqrt %sums : !v
             %shares = arith.divf %x, %norms : !v
             %two = arith.addf %one, %one : !v
             %rest = arith.subf %two, %shares : !v
             %z = math.log %rest : !v"""
check(0.5, 4, SHARES, lambda x, _: np.log(2 - x / np.linalg.norm(x)))


def run_mean(x, y):
    mean = np.ones(4)
    for _ in range(6):
        mean = mean + y * (1 + x * mean / 4 - mean)
    return 1 / mean


RUNNING_MEAN = """%quarter = arith.constant dense<0.25> : !v
    %mean = affine.for %i = 0 to 6 iter_args(%m = %one) -> !v {
      %scaled = arith.mulf %m, %quarter : !v
      %product = arith.mulf %x, %scaled : !v
      %target = arith.addf %one, %product : !v
      %difference = arith.subf %target, %m : !v
      %step = arith.mulf %y, %difference : !v
      %next = arith.addf %m, %step : !v
      affine.yield %next : !v
    }
    %z = arith.divf %one, %mean : !v"""
check(0, 1, RUNNING_MEAN, run_mean)

# A test that the ranges decide costs nothing.
DECIDED = """%zeros = arith.constant dense<0.0> : !v
             %is = arith.cmpf oeq, %y, %zeros : !v
             %z = arith.select %is, %y, %x : tensor<4xi1>, !v"""
assert check(1, 5, DECIDED, lambda x, _: x)["levels"] == 0
