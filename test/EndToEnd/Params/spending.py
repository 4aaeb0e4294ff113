# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s
"""A plan spends no more precision, and no more keys, than it needs."""

import re
import subprocess

import numpy as np
from harness import run
from networks import Network

SAMPLES, TESTS = 200, 32


def write_network(activation):
    """A network of about 1,500 weights, and inputs for it."""
    random = np.random.default_rng(1)
    network = Network(random, random.uniform(-1, 1, (SAMPLES + TESTS, 30)))
    hidden = getattr(network, activation)(network.dense(network.input, 48))
    return network.write(network.dense(hidden, 1)), network.input.data


for activation, precision in (("relu", 6), ("silu", 6), ("silu", 14)):
    program, inputs = write_network(activation)
    np.save("samples.npy", inputs[:SAMPLES])
    flags = ["--secret=0", "--calibrate=samples.npy", f"--precision={precision}"]
    flags += ["--target=simulate", "--check", f"--pipeline-options=instances={TESTS}"]
    bits = run(program, [inputs[SAMPLES:]], 1, flags).report["precision_bits"]
    print(activation, precision, bits)
    assert precision <= bits <= precision + 5

command = ["he-opt", "--he-report=secret=0 target=cuda"]
report = subprocess.check_output(command, input=write_network("relu")[0], text=True)
assert int(re.search(r"keys, (\d+) bytes", report)[1]) < 2e9, report
