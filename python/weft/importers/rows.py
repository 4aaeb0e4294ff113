"""Checks that a model computes each row of a batch from that row alone.

A short batch is padded, and the rows of a long input go in turns. Either would
silently change the result of a model such as `x - x.mean(0)`.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weft.errors import Error

Arrays = Sequence[NDArray[Any]]

#: Runs a model in the clear. Gives its results and, for each operation in order,
#: its layer and the share of its elements that are NaN.
Run = Callable[[Arrays], tuple[Arrays, Sequence[tuple[str, float]]]]


def count_rows(examples: Arrays, public: Collection[int]) -> int:
    """The rows of the batch, which every secret argument has."""
    for index, example in enumerate(examples):
        if index not in public:
            return len(example)
    raise Error("the model needs an argument that is not public")


def _spoil(example: NDArray[Any], rows: NDArray[np.bool_]) -> NDArray[Any]:
    """Puts NaN in some rows. Integers have none, and are mirrored in their range."""
    values = example.copy()
    if values.dtype.kind in "biu":
        values[rows] = int(values.max()) + int(values.min()) - values[rows].astype(int)
    else:
        values[rows] = np.nan
    return values


def check_independent(run: Run, examples: Arrays, public: Collection[int]) -> None:
    """Spoils half of the rows, and checks that no other row changes."""
    batch = count_rows(examples, public)
    half = np.random.default_rng(0).random(batch) < 0.5
    half[0], half[-1] = True, False
    expected, _ = run(examples)
    for spoiled in half, ~half:
        inputs = [
            example if index in public else _spoil(example, spoiled)
            for index, example in enumerate(examples)
        ]
        results, shares = run(inputs)
        if all(
            len(result) == batch
            and np.allclose(result[~spoiled], clean[~spoiled], 1e-3, 1e-5, True)
            for result, clean in zip(results, expected, strict=True)
        ):
            continue
        spread = (layer for layer, share in shares if share > spoiled.mean() + 1e-9)
        culprit = next((f"layer '{layer}'" for layer in spread), "the model")
        raise Error(
            f"{culprit} mixes the rows of a batch, so a row's result would depend on "
            "the others and on padding; use batch=1"
        )
