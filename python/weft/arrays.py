"""Turns what users pass for a tensor into a NumPy array."""

from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Integral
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


def find_labels(labels: Sequence[str], columns: Sequence[str], what: str) -> list[str]:
    """For each of the `columns`, the one label that names it."""
    names = trim(labels)
    counts = Counter(names)
    if missing := [name for name in columns if counts[name] == 0]:
        raise Error(f"{what} lacks the column(s) {', '.join(map(repr, missing))}")
    if repeated := [name for name in columns if counts[name] > 1]:
        raise Error(f"{what} has the column {repeated[0]!r} more than once")
    found = dict(zip(names, labels, strict=True))
    return [found[name] for name in columns]


def is_record(row: Any) -> bool:
    """Whether a row names its elements, as a dictionary or a pandas Series may."""
    return hasattr(row, "keys") and all(isinstance(key, str) for key, _ in row.items())


def find_text_column(frame: Any) -> str:
    """Names a data frame's first column that holds more than numbers."""
    for label in getattr(frame, "columns", ()):
        try:
            np.asarray(frame[label]).astype(np.float64)
        except (TypeError, ValueError):
            return f"in the column {label!r}: "
    return ""


def to_array(value: Any, what: str, columns: Sequence[str] = ()) -> Array:
    """An array of numbers. A data frame is read by name if there are `columns`.

    `what` names the value in an error, as in "argument 0".
    """
    if columns and get_columns(value):
        value = value[find_labels(list(value.columns), columns, what)]
    elif columns and isinstance(value, list) and all(map(is_record, value)):
        value = [
            [row[label] for label in find_labels(list(row.keys()), columns, what)]
            for row in value
        ]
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
    except (OverflowError, TypeError, ValueError) as error:
        cause = f"{find_text_column(value)}{error}"
        raise Error(f"{what} is not an array of numbers: {cause}") from error


def to_whole(value: Any, what: str) -> int:
    if not isinstance(value, Integral):
        raise Error(f"{what} must be a whole number, not {value!r}")
    return int(value)


def to_elements(array: Array) -> NDArray[np.complex128]:
    """The form in which the extension module takes a tensor."""
    return np.asarray(array, dtype=np.complex128, order="C")


def check_shape(array: Array, shape: Sequence[int], what: str) -> None:
    if array.shape != tuple(shape):
        raise Error(f"{what} must have the shape {tuple(shape)}, not {array.shape}")
