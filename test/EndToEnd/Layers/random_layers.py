# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s %programs
"""Random layers give what NumPy and the element engine give."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from random_networks import POLYNOMIAL, draw_network

BITS = 12


def run(target, options):
    flags = ["--secret=0", "--input=x.npy", "--output=y.npy", f"--precision={BITS}"]
    flags += [f"--target={target}", "--security=none", f"--pipeline-options={options}"]
    subprocess.run(["he-run", "network.mlir", *flags], check=True)
    return np.load("y.npy")


for seed in range(int(sys.argv[1])):
    network, y = draw_network(seed, POLYNOMIAL)
    Path("network.mlir").write_text(network.write(y))
    np.save("x.npy", network.input.data[0])

    print(f"seed {seed}", flush=True)
    tolerance = 2.0**-BITS * max(1, np.abs(y.data).max())
    # A small ring takes several ciphertexts for a tensor.
    layers = run(
        "reference" if seed % 4 == 0 else "simulate", "packing=layers log-n=10"
    )
    np.testing.assert_allclose(layers, y.data[0], rtol=0, atol=tolerance)
    elements = run("simulate", "packing=elements")
    np.testing.assert_allclose(layers, elements, rtol=0, atol=2 * tolerance)
