# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""`he.batch` makes samples rows, and `he.finish` turns scores into probabilities."""

import re
from pathlib import Path

import numpy as np
import steps

FLAGS = ["--security=none", "--pipeline-options=log-n=10", "--calibrate=samples.npy"]
random = np.random.default_rng(0)
samples = random.normal(size=(50, 3))
np.save("samples.npy", samples)


def write_source(of_result, rows=4, of_argument="he.batch"):
    tensor = f"tensor<{rows}x3xf64>"
    Path("scores.mlir").write_text(
        f"""func.func @f(%x: {tensor} {{secret.secret, {of_argument}}})
            -> ({tensor} {{{of_result}}}) {{
          %gain = arith.constant dense<10.0> : {tensor}
          %y = arith.mulf %x, %gain : {tensor}
          return %y : {tensor}
        }}"""
    )
    return Path("scores.mlir")


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(axis=-1, keepdims=True)


def sigmoid(scores):
    return 1 / (1 + np.exp(-scores))


# The precision is that of the probabilities, though scores reach 20.
x = samples[:4] * [[1], [0.1], [0.01], [1]]
for finish in (softmax, sigmoid):
    source = write_source(f'he.batch, he.finish = "{finish.__name__}"')
    steps.App(finish.__name__, source, *FLAGS).check([x], [finish(10 * x)])
    for target in ("reference", "simulate"):
        flags = [*FLAGS, *steps.save("input", [x]), f"--target={target}"]
        done = steps.run(source, *flags, "--check", "--output=y.npy")
        steps.assert_close([np.load("y.npy")], [finish(10 * x)])
        assert "bits" in done.stdout + done.stderr, done


def get_width(rows):
    """The width of the range that calibration gives the argument."""
    source = write_source("he.batch", rows)
    steps.run("compile", source, *FLAGS, "--target=reference", "-o", f"rows{rows}")
    printed = steps.run("inspect", f"rows{rows}/client.weft").stdout
    low, high = re.search(r"input 0: .* in \[(\S+), (\S+)\]", printed).groups()
    return float(high) - float(low)


# One row refuses its whole batch, so a larger batch has wider margins.
assert np.ptp(samples) < get_width(1) < get_width(128)

for words, attributes in (
    (["he.finish must be"], {"of_result": 'he.finish = "tanh"'}),
    (["he.finish must be"], {"of_result": "he.finish"}),
    (["he.batch takes no value"], {"of_result": "he.batch = 4"}),
    (
        ["unknown", "he.finish"],
        {"of_result": "", "of_argument": 'he.finish = "softmax"'},
    ),
    # Without `he.batch`, a sample is a whole tensor, and 50 rows are 12.5 of those.
    (["samples.npy"], {"of_result": "", "of_argument": "he.range = [-9.0, 9.0]"}),
):
    steps.refused(words, "compile", write_source(**attributes), *FLAGS, "-o", "new")
