"""Importers turn a framework's model into `linalg` on tensors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True)
class Example:
    """What the framework itself computes on a few rows."""

    arguments: Sequence[NDArray[Any]]
    results: Sequence[NDArray[Any]]


@dataclass(frozen=True)
class Imported:
    """A program as MLIR text, with its weights beside it."""

    mlir: str
    #: The elements of each `dense_resource<NAME>` in the text, by name.
    blobs: Mapping[str, NDArray[Any]]
    example: Example | None = None
