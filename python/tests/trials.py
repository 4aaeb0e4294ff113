"""Compiles an entry of the catalogue, and compares it with PyTorch."""

import numpy as np
import torch
import weft
from torch.utils._pytree import tree_leaves

PRECISION = 10
SAMPLES = 200
HELD_OUT = 4


def draw(entry, rows, seed):
    """Arguments for the entry. A public one has no axis for rows."""
    random = np.random.default_rng(seed)
    arguments = []
    for each in entry.inputs:
        shape = each.shape if each.is_public else (rows, *each.shape)
        if each.dtype.is_floating_point:
            values = random.uniform(each.low, each.high, shape)
        else:
            values = random.integers(each.low, each.high, shape, endpoint=True)
        arguments.append(torch.tensor(values).to(each.dtype))
    return tuple(arguments)


def compile_entry(entry):
    """The target is fixed, so that the plan and its costs are those of any host."""
    return weft.compile(
        entry.model,
        draw(entry, SAMPLES, seed=0),
        precision=PRECISION,
        target="cuda",
        public=[index for index, each in enumerate(entry.inputs) if each.is_public],
    )


def compare(entry, model):
    """Checks rows that calibration has not seen. Integers must be exact."""
    arguments = draw(entry, HELD_OUT, seed=1)
    # Some results, such as a recurrence's last state, have rows on another axis.
    for row in range(HELD_OUT):
        given = [
            argument if each.is_public else argument[row : row + 1]
            for each, argument in zip(entry.inputs, arguments, strict=True)
        ]
        with torch.no_grad():
            expected = tree_leaves(entry.model(*given))
        results = tree_leaves(model.simulate(*given, seed=row))
        for got, wanted in zip(results, expected, strict=True):
            unit = max(1, float(wanted.double().abs().max()))
            bound = unit * 2**-PRECISION if wanted.is_floating_point() else 0
            assert got.shape == wanted.shape
            np.testing.assert_allclose(got, wanted.double(), rtol=0, atol=bound)
