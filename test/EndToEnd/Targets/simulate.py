# RUN: %python %s
"""The modelled noise of each operation is close to the real noise."""

import harness
import numpy as np

rng = np.random.default_rng(0)
x = rng.uniform(-1, 1, 512)
w = rng.uniform(-1, 1, 512)
weights, kind = harness.constant(w)
CASES = {
    "ckks.negate %x : !ct": -x,
    "ckks.rotate %x by 1 : !ct": np.roll(x, -1),
    "ckks.mul %x, %x : !ct": x * x,
    "ckks.rescale %x : !ct": x,
    f"ckks.mul_plain %x, %w : !ct, {kind}": x * w,
}

for operation, expected in CASES.items():
    program = f"""!ct = !ckks.ct<512>
    func.func @main(%x: !ct {{he.range = [-1.0, 1.0]}}) -> !ct {{
      %w = {weights}
      %y = {operation}
      return %y : !ct
    }}"""
    flags = ["--check", "--security=none", "--test-seed=1", harness.pipeline(log_n=12)]
    real, modelled = (
        harness.check(program, [x], [expected], [*flags, target]).report
        for target in ("--target=reference", "--target=simulate")
    )
    gap = real["precision_bits"] - modelled["precision_bits"]
    # The model may err on the safe side.
    assert -1.5 < gap < 4.5, (operation, gap)
