# RUN: %python %s
"""No level of a layer's activation is much larger than a value."""

import math
import re
import subprocess

import numpy as np

# The interval's width is no power of two, and the series' last terms are small.
BOUND = 11.3
series = np.polynomial.chebyshev.chebinterpolate(lambda x: np.maximum(x, 0), 63)
program = f"""
!ct = !ckks.ct<4>
func.func @f(%x: !ct {{he.range = [-1.0, 1.0]}}) -> !ct {{
  %w = arith.constant dense<[11.0, -7.5, 3.25, 9.0]> : tensor<4xf64>
  %y = ckks.mul_plain %x, %w : !ct, tensor<4xf64>
  %z = ckks.polynomial %y chebyshev [{", ".join(f"{c:.17e}" for c in series)}]
      on [{-BOUND}, {BOUND}] : !ct
  %v = ckks.mul %z, %z : !ct
  return %v : !ct
}}"""
passes = ["--ckks-bsgs", "--ckks-select-params=word=64 chain=nested precision=8"]
plan = subprocess.check_output(["he-opt", *passes], input=program, text=True)
value_bits = int(re.search(r"value_bits = (\d+)", plan)[1])
primes = re.search(r"primes = \[(.*?)\]", plan)[1].split(",")
bits = [math.log2(int(prime)) for prime in primes]
# The first prime holds the result. The last two are for products with plaintexts.
assert len(bits) == 9 and max(bits[1:-2]) < value_bits + 3, (value_bits, bits)
