"""Turns what users pass for a tensor into a NumPy array."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weft.errors import Error

Array = NDArray[Any]


def trim(names: Iterable[str]) -> list[str]:
    """Names as a table's header is read: without the spaces around them."""
    return [name.strip() for name in names]


def get_columns(value: Any) -> list[str]:
    """A data frame's column names. Empty for all else, or if they are not text."""
    names = list(getattr(value, "columns", ()))
    return trim(names) if all(isinstance(name, str) for name in names) else []


def select_columns(frame: Any, columns: Sequence[str], what: str) -> Any:
    names = get_columns(frame)
    counts = Counter(names)
    if missing := [name for name in columns if counts[name] == 0]:
        raise Error(f"{what} lacks the column(s) {', '.join(map(repr, missing))}")
    if repeated := [name for name in columns if counts[name] > 1]:
        raise Error(f"{what} has the column {repeated[0]!r} more than once")
    labels = dict(zip(names, frame.columns, strict=True))
    return frame[[labels[name] for name in columns]]


def to_array(value: Any, what: str, columns: Sequence[str] = ()) -> Array:
    """An array of numbers. A data frame is read by name if there are `columns`.

    `what` names the value in an error, as in "argument 0".
    """
    if columns and get_columns(value):
        value = select_columns(value, columns, what)
    if hasattr(value, "detach"):
        # NumPy has no bfloat16, and reads no tensor on a GPU.
        value = value.detach().cpu()
        value = value.double() if value.is_floating_point() else value
    elif hasattr(value, "toarray"):
        value = value.toarray()
    if np.ma.is_masked(value):
        raise Error(f"{what} has masked values")
    try:
        array = np.asarray(value)
        return array if array.dtype.kind in "biufc" else array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise Error(f"{what} is not an array of numbers: {error}") from error


def to_elements(array: Array) -> NDArray[np.complex128]:
    """The form in which the extension module takes a tensor."""
    return np.asarray(array, dtype=np.complex128, order="C")


def check_shape(array: Array, shape: Sequence[int], what: str) -> None:
    if array.shape != tuple(shape):
        raise Error(f"{what} must have the shape {tuple(shape)}, not {array.shape}")
