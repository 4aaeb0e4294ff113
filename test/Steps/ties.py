# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""A tie is refused, unless a resolution decides it exactly."""

import numpy as np
import steps

FLAGS = ["--security=none", "--pipeline-options=log-n=10"]
T = "tensor<8xf64>"
MASK = "tensor<8xi1>"


def make_app(name, body, high, resolution=None, is_public=False, bits=10):
    """A function of %x and %y, whose `body` defines %r."""
    attributes = f"he.range = [0.0, {high:e}]"
    attributes += f", he.resolution = {resolution:e}" if resolution else ""
    other = attributes if is_public else f"secret.secret, {attributes}"
    source = f"""func.func @f(%x: {T} {{secret.secret, {attributes}}},
        %y: {T} {{{other}}}) -> {T} {{
      {body}
      return %r : {T}
    }}"""
    return steps.App(name, source, *FLAGS, f"--precision={bits}")


def splat(name, value):
    return f"%{name} = arith.constant dense<{value:e}> : {T}\n"


def compare(predicate, lhs, rhs, result="r"):
    return f"""%{result}_bit = arith.cmpf {predicate}, %{lhs}, %{rhs} : {T}
      %{result} = arith.uitofp %{result}_bit : {MASK} to {T}\n"""


def check(app, x, y, expected):
    app.check([x, y], [1.0 * expected], bits=10)


def check_refused(app, x, y):
    app.encrypt([x, y])
    app.eval("--input=in.ct", "-o", "out.ct")
    steps.refused(["tie"], "decrypt", f"--secret-key={app.sk}", "--input=out.ct")


ages = np.array([0.0, 17, 18, 19, 18, 64, 119, 120])
others = np.array([0.0, 18, 18, 18, 1, 64, 120, 119])

app = make_app("adult", splat("c", 18) + compare("oge", "x", "c"), 120)
check(app, abs(ages - 0.1), others, ages > 18)
check_refused(app, ages, others)
# Ever nearer to the tie, a result is right until it is refused.
answers = []
for distance in np.logspace(-1, -5, 17):
    for side in (-1, 1):
        x = np.full(8, 50.0)
        x[3] = 18 + side * distance
        answers.append(app.is_answered([x, others], [1.0 * (x >= 18)], bits=10))
assert answers[0] and not answers[-1], answers

# A jump at the end of the range is one too.
app = make_app("positive", splat("c", 0) + compare("ogt", "x", "c"), 120)
check(app, ages.clip(1), others, ages >= 0)
check_refused(app, ages, others)

# A maximum is continuous, so a tie does it no harm.
app = make_app("larger", f"%r = arith.maximumf %x, %y : {T}", 120)
check(app, ages, others, np.maximum(ages, others))

operators = {
    "oge": np.greater_equal,
    "ogt": np.greater,
    "oeq": np.equal,
    "one": np.not_equal,
}
for predicate, operator in operators.items():
    for name, rhs in (("c", 18), ("zero", 0), ("y", others)):
        body = splat("c", 18) + splat("zero", 0) + compare(predicate, "x", name)
        check(
            make_app(predicate + name, body, 120, 1), ages, others, operator(ages, rhs)
        )

app = make_app("public", compare("oge", "x", "y"), 120, 1, is_public=True)
app.check(
    [ages], [1.0 * (ages >= others)], *steps.save("public-input", [others]), bits=10
)
flags = [*app.security, *steps.save("input", [ages + 0.5 * (ages == 17)])]
words = ["element 1 is 17.5", "multiple of the resolution 1"]
steps.refused(words, "encrypt", "public", f"--key={app.sk}", *flags, "-o", "new")

# A resolution for each column is stored with the program, and allows no rounding.
source = """func.func @f(%x: tensor<2x2xf64> {secret.secret, he.range = [0.0, 9.0],
    he.resolution = [0.0, 0.1], he.columns = ["real", "tenths"]}) -> tensor<2x2xf64> {
  %r = arith.addf %x, %x : tensor<2x2xf64>
  return %r : tensor<2x2xf64>
}"""
app = steps.App("columns", source, *FLAGS, "--precision=10")
table = np.array([[0.123, 3 / 10], [0.456, 3 * 0.1]])
app.check([table], [2 * table], bits=10)
for wrong in (0.35, 0.3 + 1e-15):
    table[1, 1] = wrong
    flags = [*app.security, *steps.save("input", [table])]
    words = ["element 3 ('tenths')", "resolution 0.1 of column 1"]
    steps.refused(words, "encrypt", "columns", f"--key={app.sk}", *flags, "-o", "new")

# Tenths are real numbers: 0.1 + 0.2 is not above 0.3, as it would be in doubles.
x = np.array([1, 1, 0, 3, 2, 10, 0, 2])
y = np.array([2, 1, 3, 1, 2, 10, 0, 1])
body = splat("c", 0.3) + f"%s = arith.addf %x, %y : {T}\n" + compare("ogt", "s", "c")
check(make_app("tenths", body, 1, 0.1), x / 10, y / 10, x + y > 3)

# Through a product, and where two sides only touch.
body = splat("c", 4) + f"%s = arith.mulf %x, %y : {T}\n" + compare("oge", "s", "c")
check(make_app("product", body, 10, 1), 1.0 * x, 1.0 * y, x * y >= 4)
body = splat("c", 3) + splat("zero", 0) + f"%d = arith.subf %x, %c : {T}\n"
body += f"%s = arith.mulf %d, %d : {T}\n" + compare("oeq", "s", "zero")
check(make_app("touch", body, 10, 1), 1.0 * x, 1.0 * y, x == 3)

# A count of comparisons is whole, though the arguments have no resolution.
body = splat("c", 0.5) + splat("two", 2) + compare("ogt", "x", "c", "a")
body += compare("ogt", "y", "c", "b") + f"%s = arith.addf %a, %b : {T}\n"
app = make_app("both", body + compare("oge", "s", "two"), 10)
check(app, 1.0 * x, 1.0 * y, (x > 0) & (y > 0))

body = f"%r = math.floor %x : {T}"
check(make_app("floor", body, 2.5, 0.25), x / 4, y / 4, np.floor(x / 4))

# Constants of a narrow type count as the decimal numbers that were written.
for name, kind, resolution, high, factor, threshold, tie in (
    ("percent", "f32", "1.0", 100.0, 0.01, 0.5, 50),
    ("single", "f32", "0.1 : f32", 1.0, 1.0, 0.3, 0.3),
    ("half", "f16", "0.1", 1.0, 1.0, 0.3, 0.3),
):
    source = f"""func.func @f(%x: {kind} {{secret.secret, he.range = [0.0, {high}],
                                           he.resolution = {resolution}}}) -> {kind} {{
      %factor = arith.constant {factor} : {kind}
      %threshold = arith.constant {threshold} : {kind}
      %y = arith.mulf %x, %factor : {kind}
      %bit = arith.cmpf oge, %y, %threshold : {kind}
      %r = arith.uitofp %bit : i1 to {kind}
      return %r : {kind}
    }}"""
    app = steps.App(name, source, *FLAGS, "--precision=10")
    step = float(resolution.split()[0])
    for x, expected in ((tie - step, 0.0), (tie, 1.0)):
        app.check([np.array(x * 1.0)], [np.array(expected)], bits=10)

# In f64 the same distance is no rounding error.
app = make_app("near", splat("c", 0.3000001) + compare("oge", "x", "c"), 1, 0.1)
check(app, y / 10, y / 10, y > 3)
flags = [*app.security, *steps.save("input", [y / 10 - 1e-8 * (y == 3), y / 10])]
steps.refused(["multiple"], "encrypt", "near", f"--key={app.sk}", *flags, "-o", "new")

# The largest elements equal their maximum, at few bits too.
body = f"""%low = arith.constant dense<-10.0> : tensor<f64>
  %most = linalg.reduce {{arith.maximumf}} ins(%x : {T}) outs(%low : tensor<f64>)
    dimensions = [0]
  %s = linalg.broadcast ins(%most : tensor<f64>) outs(%y : {T}) dimensions = [0]
"""
app = make_app("largest", body + compare("oeq", "x", "s"), 7, 1, bits=8)
scores = np.array([1.0, 6, 0, 3, 6, 5, 0, 2])
app.check([scores, scores], [1.0 * (scores == 6)], bits=8)
