# RUN: %python %s
"""A sum over a chain of rotations is done in baby and giant steps."""

import numpy as np
from circuit import Circuit, Input, rotate, run_tests

WEIGHTS = np.random.default_rng(0).uniform(-1, 1, (16, 32))


def chain(x, steps):
    total = x * WEIGHTS[0]
    for weights in WEIGHTS[1:]:
        x = rotate(x, steps)
        total = total + x * weights
    return total, x


def test_shares_mod_ups():
    for steps in (1, -3):
        circuit = Circuit(lambda x, steps=steps: chain(x, steps)[0], Input(32))
        assert circuit.check()["counts"]["mod_ups"] <= 4
        assert circuit.check(bsgs="false")["counts"]["mod_ups"] == 15


def test_last_link_is_used_too():
    counts = Circuit(lambda x: chain(x, 1), Input(32)).check()["counts"]
    assert counts["mod_ups"] <= 4, counts


run_tests(globals())
