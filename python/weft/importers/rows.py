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

#: The share of a result by which a framework's rounding may move it.
MOST_ROUNDING = 0.02
_MIXES = (
    "mixes the rows of a batch, so a row's result would depend on the others. The "
    "first axis must count rows, as it does with batch_first=True"
)


def take(samples: Arrays, public: Collection[int], rows: Sequence[int]) -> Arrays:
    """These rows of each secret argument, which wrap around. Public ones stay whole."""
    return [
        array if index in public else np.take(array, rows, axis=0, mode="wrap")
        for index, array in enumerate(samples)
    ]


def count_rows(examples: Arrays, public: Collection[int]) -> int:
    """The rows of the first secret argument."""
    return next(len(a) for index, a in enumerate(examples) if index not in public)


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
        raise Error(f"{culprit} {_MIXES}")


def check_alone(
    run: Callable[[Arrays], Arrays], samples: Arrays, public: Collection[int]
) -> None:
    """Checks that two rows give together what each gives alone.

    A model that cannot take both numbers of rows, or whose results have no rows, has
    nothing to differ from.
    """
    if count_rows(samples, public) < 2:
        return
    try:
        together, *alone = (
            run(take(samples, public, rows)) for rows in ([0, -1], [0], [-1])
        )
    except Error:
        return
    for both, first, last in zip(together, *alone, strict=True):
        if both.shape[:1] != (2,) or both.size != first.size + last.size:
            continue
        if (
            np.abs(both.ravel() - np.append(first, last)).max()
            > MOST_ROUNDING * np.abs(both).max()
        ):
            raise Error(f"the model {_MIXES}")
