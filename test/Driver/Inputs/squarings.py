"""Prints a program that squares its argument the given number of times."""

import sys

depth = int(sys.argv[1])
print("!v = tensor<4xf64>")
print("func.func @main(%0: !v {secret.secret, he.range = [0.0, 1.0]}) -> !v {")
for i in range(depth):
    print(f"  %{i + 1} = arith.mulf %{i}, %{i} : !v")
print(f"  return %{depth} : !v\n}}")
