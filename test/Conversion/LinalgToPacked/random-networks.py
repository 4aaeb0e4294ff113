# RUN: %python %s %programs
"""Random networks become layers, which give what NumPy gives but for rounding."""

import re
import subprocess
import sys

import numpy as np
from random_networks import NON_POLYNOMIAL, POLYNOMIAL, draw_network

FUNCTIONS = {"max": np.maximum, "min": np.minimum, "abs": np.abs, "exp": np.exp}


def read_constant(text):
    elements, sizes = re.search(r"dense<(.*)> : tensor<(.*)f64>", text).groups()
    shape = [int(size) for size in sizes.split("x")[:-1]]
    if elements.startswith('"'):
        return np.frombuffer(bytes.fromhex(elements[3:-1]), "<f8").reshape(shape)
    return np.broadcast_to(eval(elements), shape)


def contract(text, maps, x, weights):
    pattern = r"over (\[.*?\]) reads (\S+) writes (\S+) .* -> !packed.tensor<(.*)>"
    bounds, reads, writes, shape = re.search(pattern, text).groups()
    bounds, y = eval(bounds), np.zeros(eval(shape))
    loops = {f"d{d}": index for d, index in enumerate(np.indices(bounds, sparse=True))}
    reads, writes = (
        [np.broadcast_to(index, bounds) for index in eval(f"[{maps[name]}]", loops)]
        for name in (reads, writes)
    )
    inside = np.ones(bounds, bool)
    for index, size in zip(reads + writes, x.shape + y.shape, strict=True):
        inside &= (index >= 0) & (index < size)
    terms = np.broadcast_to(weights, bounds)[inside]
    terms = terms * x[tuple(index[inside] for index in reads)]
    np.add.at(y, tuple(index[inside] for index in writes), terms)
    return y


def run_layers(program, x):
    maps = dict(re.findall(r"(#map\d*) = affine_map<\(.*?\) -> \((.*)\)>", program))
    values = {"%arg0": x}
    for result, name, text in re.findall(r"(%\w+) = \w+\.(\w+) (.*)", program):
        operands = [values[operand] for operand in re.findall(r"%\w+", text)]
        if name == "constant":
            values[result] = read_constant(text)
        elif name == "contract":
            values[result] = contract(text, maps, *operands)
        elif name == "map":
            *steps, last = text.split('"')[1].split("; ")
            names = FUNCTIONS | {"x": operands[0]}
            exec("\n".join(steps), names)
            values[result] = eval(last, names)
        else:
            combine = {"add": np.add, "add_plain": np.add, "mul": np.multiply}[name]
            values[result] = combine(*operands)
    return values[re.search(r"return (%\w+)", program)[1]]


PASSES = ["--he-mark-secrets=arguments=0", "--he-prepare", "--convert-linalg-to-packed"]
for seed in range(5 * int(sys.argv[1])):
    print(f"seed {seed}", flush=True)
    network, y = draw_network(seed, POLYNOMIAL + NON_POLYNOMIAL, most=5)
    program = subprocess.check_output(
        ["he-opt", *PASSES], input=network.write(y), text=True
    )
    np.testing.assert_allclose(
        run_layers(program, network.input.data[0]),
        y.data[0],
        rtol=0,
        atol=1e-10 * max(1, np.abs(y.data).max()),
    )
