# RUN: %python %s
"""Dense layers of every shape, and with each optimization switched off."""

import harness
import numpy as np

rng = np.random.default_rng(0)


def check_network(widths, **options):
    """Checks layers of these widths with squares between, and gives the counts."""
    x = y = rng.uniform(-1, 1, widths[0])
    first = kind = harness.tensor_type(x.shape)
    lines, value = [], "%x"
    for i, rows in enumerate(widths[1:]):
        if i > 0:
            lines.append(f"%a{i} = arith.mulf {value}, {value} : {kind}")
            value, y = f"%a{i}", y * y
        w, b = rng.uniform(-1, 1, (rows, len(y))), rng.uniform(-1, 1, rows)
        (weights, matrix), (bias, result) = harness.constant(w), harness.constant(b)
        lines += [
            f"%w{i} = {weights}",
            f"%b{i} = {bias}",
            f"%h{i} = linalg.matvec ins(%w{i}, {value} : {matrix}, {kind}) "
            f"outs(%b{i} : {result}) -> {result}",
        ]
        value, kind, y = f"%h{i}", result, w @ y + b
    argument = f"%x: {first} {{secret.secret, he.range = [-1.0, 1.0]}}"
    start = f"func.func @main({argument}) -> {kind} {{"
    text = "\n".join([start, *lines, f"return {value} : {kind}", "}"])
    print(widths, options, flush=True)
    flags = ["--precision=20", harness.pipeline(**options)]
    return harness.check(text, [x], [y], flags).report["counts"]


for word in (32, 64):
    for widths in [(50, 20), (5, 70), (16, 16), (33, 1), (1, 9), (1, 1), (17, 17)]:
        check_network(widths, word=word)

LAYERS = (24, 40, 10)
tuned = check_network(LAYERS)
check_network(LAYERS, word=32, chain="sliding")
assert check_network(LAYERS, bsgs=False)["key_switches"] > tuned["key_switches"]
assert check_network(LAYERS, fuse=False)["launches"] > tuned["launches"]
assert check_network(LAYERS, batch=False)["launches"] > tuned["launches"]
plain = check_network(LAYERS, hoist=False)
assert plain["mod_ups"] == plain["key_switches"] > tuned["mod_ups"]
assert plain["mod_downs"] == 2 * plain["key_switches"] > tuned["mod_downs"]
