# RUN: %python %s
"""Programs whose precision or magnitudes are easy to misjudge."""

import re
import subprocess

import harness
import numpy as np

rng = np.random.default_rng(0)


def program(size, low, high, lines, arguments=("%x",)):
    vector = f"tensor<{size}xf64>"
    marks = f"{{secret.secret, he.range = [{low:.1f}, {high:.1f}]}}"
    head = ", ".join(f"{name}: {vector} {marks}" for name in arguments)
    body = "\n".join([*lines, "return %z : !v"]).replace("!v", vector)
    return f"func.func @main({head}) -> {vector} {{\n{body}\n}}"


# Most diagonals of a Gaussian blur are far below any precision.
index = np.arange(64)
blur = np.exp(-((index[:, None] - index) ** 2) / 2)
text, kind = harness.constant(blur)
x = rng.uniform(0, 1, 64)
lines = [
    f"%a = {text}",
    "%tiny = arith.constant dense<1.0e-100> : !v",
    "%start = arith.mulf %x, %tiny : !v",
    f"%z = linalg.matvec ins(%a, %x : {kind}, !v) outs(%start : !v) -> !v",
]
harness.check(program(64, 0, 1, lines), [x], [blur @ x])

# A short input could be all zeros, but is not planned for as if it were.
x = rng.uniform(0, 1e6, 4)
lines = ["%y = arith.mulf %x, %x : !v", "%z = arith.mulf %y, %y : !v"]
harness.check(program(4, 0, 1e6, lines), [x], [x**4])

# A secret scalar fills a vector, and not its padding.
harness.check(
    """func.func @main(%x: f64 {secret.secret, he.range = [0.0, 2.0]}) -> tensor<f64> {
      %empty = tensor.empty() : tensor<3xf64>
      %zero = tensor.empty() : tensor<f64>
      %v = linalg.fill ins(%x : f64) outs(%empty : tensor<3xf64>) -> tensor<3xf64>
      %z = linalg.dot ins(%v, %v : tensor<3xf64>, tensor<3xf64>)
                      outs(%zero : tensor<f64>) -> tensor<f64>
      return %z : tensor<f64>
    }""",
    [np.array(1.5)],
    [np.array(6.75)],
)

# A comparison amplifies errors only near a tie. The plan is made by he-opt, which
# sees no input, and he-run refuses a given plan that falls short.
lines = [
    "%a = arith.constant dense<1.5> : !v",
    "%b = arith.constant dense<0.5> : !v",
    "%v0 = arith.subf %x, %y : !v",
]
for i in range(14):
    name = "%z" if i == 13 else f"%v{i + 1}"
    lines += [
        f"%s{i} = arith.mulf %v{i}, %v{i} : !v",
        f"%t{i} = arith.mulf %s{i}, %b : !v",
        f"%u{i} = arith.subf %a, %t{i} : !v",
        f"{name} = arith.mulf %v{i}, %u{i} {{he.range = [-1.0, 1.0]}} : !v",
    ]
passes = ["--he-prepare", "--convert-tensor-to-ckks", "--ckks-select-params"]
source = program(64, 0, 1, lines, ("%x", "%y"))
planned = subprocess.check_output(["he-opt", *passes], input=source, text=True)
assert re.search("precision = 16", planned)
x = rng.uniform(0.01, 0.99, 64)
y = x + rng.uniform(-1e-3, 1e-3, 64)
v = x - y
for _ in range(14):
    v = v * (1.5 - 0.5 * v * v)
harness.check(planned, [x, y], [v], ["--target=simulate"])
