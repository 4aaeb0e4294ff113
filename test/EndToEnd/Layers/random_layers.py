# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s %programs
"""Random layers give what NumPy and the element engine give."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from networks import Network
from random_networks import POLYNOMIAL, draw_network


def run(target, bits, options):
    flags = ["--secret=0", "--input=x.npy", "--output=y.npy", f"--precision={bits}"]
    flags += [f"--target={target}", "--security=none", f"--pipeline-options={options}"]
    subprocess.run(["he-run", "network.mlir", *flags], check=True)
    return np.load("y.npy")


def check(network, y, target, bits):
    Path("network.mlir").write_text(network.write(y))
    np.save("x.npy", network.input.data[0])
    tolerance = 2.0**-bits * max(1, np.abs(y.data).max())
    # A small ring takes several ciphertexts for a tensor.
    layers = run(target, bits, "packing=layers log-n=10")
    np.testing.assert_allclose(layers, y.data[0], rtol=0, atol=tolerance)
    elements = run("simulate", bits, "packing=elements")
    np.testing.assert_allclose(layers, elements, rtol=0, atol=2 * tolerance)


for seed in range(int(sys.argv[1])):
    print(f"seed {seed}", flush=True)
    target = "reference" if seed % 4 == 0 else "simulate"
    check(*draw_network(seed, POLYNOMIAL), target, bits=12)

# A padded max pooling, and a PReLU. Few bits keep their polynomials small.
random = np.random.default_rng(0)
network = Network(random, random.uniform(-1, 1, (1, 2, 3, 3)))
y = network.pool_windows(network.input, "max", size=2, stride=2, padding=1)
check(network, y, "simulate", bits=5)
check(network, network.prelu(network.input), "simulate", bits=5)
