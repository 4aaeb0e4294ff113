"""The table that passes from one step of a pipeline to the next."""

import copy
from typing import Any

import numpy as np

from weft.errors import Error
from weft.importers.sklearn.functions import Function
from weft.importers.sklearn.writer import Array, Tensor, Writer


class Features:
    """A secret table, as an affine map of the last tensor that was written.

    The map is only written when something non-linear needs its result. So a
    scaler, a PCA and a network's first layer become one matrix.
    """

    def __init__(self, writer: Writer, samples: Array) -> None:
        self.writer = writer
        #: The argument's sample rows.
        self.inputs = samples
        #: The estimators that have been applied to the argument so far.
        self.applied: tuple[Any, ...] = ()
        #: "softmax" or "sigmoid", if the client is to apply one to the result.
        self.finish: str | None = None
        self.restart(writer.argument, samples)

    @property
    def width(self) -> int:
        return len(self._offset)

    def restart(self, tensor: Tensor, samples: Array) -> None:
        """Makes the table `tensor`, which holds `samples` on the sample rows."""
        #: The table's values on the sample rows.
        self.samples = samples
        self._tensor = tensor
        # A vector stands for a diagonal matrix.
        self._matrix: Array = np.ones(tensor.shape[1])
        self._offset: Array = np.zeros(tensor.shape[1])

    def get_scaling(self) -> tuple[Array, Array] | None:
        """If the table is the argument, scaled: the factors, and then the addends."""
        if self._tensor != self.writer.argument or self._matrix.ndim != 1:
            return None
        return self._matrix, self._offset

    def fork(self) -> "Features":
        """A table with the same values, which later changes leave apart."""
        return copy.copy(self)

    def shift(self, addend: Array | float) -> None:
        self._offset = self._offset + addend
        self.samples = self.samples + addend

    def scale(self, factor: Array | float) -> None:
        self._matrix = self._matrix * factor
        self._offset = self._offset * factor
        self.samples = self.samples * factor

    def multiply(self, matrix: Array) -> None:
        """Multiplies each row by `matrix`, which has a row for each feature."""
        is_diagonal = self._matrix.ndim == 1
        self._matrix = (
            self._matrix[:, None] * matrix if is_diagonal else self._matrix @ matrix
        )
        self._offset = self._offset @ matrix
        self.samples = self.samples @ matrix

    def select(self, columns: Array) -> None:
        """Keeps these columns, in this order. A column may be named many times."""
        if self._matrix.ndim == 1:
            self._tensor = self.writer.gather(self._tensor, columns)
        self._matrix = self._matrix[..., columns]
        self._offset = self._offset[columns]
        self.samples = self.samples[:, columns]

    def apply(self, function: Function) -> None:
        tensor = self.writer.apply(function.body, self.compute())
        self.restart(tensor, function.evaluate(self.samples))

    def multiply_halves(self) -> None:
        """Multiplies the first half of the columns by the second half."""
        left, right = np.hsplit(self.samples, 2)
        self.restart(self.writer.multiply_halves(self.compute()), left * right)

    def add(self, other: "Features") -> None:
        tensor = self.writer.add(self.compute(), other.compute())
        self.restart(tensor, self.samples + other.samples)

    def compute(self) -> Tensor:
        """Writes the affine map, and gives the tensor that holds the table."""
        if not (np.isfinite(self._matrix).all() and np.isfinite(self._offset).all()):
            raise Error(
                f"the weights up to step {self.writer.location!r} are not all finite"
            )
        tensor = self._tensor
        if self._matrix.ndim == 2:
            tensor = self.writer.matmul(tensor, self._matrix)
        elif (self._matrix != 1).any():
            tensor = self.writer.combine("arith.mulf", tensor, self._matrix)
        if self._offset.any():
            tensor = self.writer.combine("arith.addf", tensor, self._offset)
        self.restart(tensor, self.samples)
        return tensor
