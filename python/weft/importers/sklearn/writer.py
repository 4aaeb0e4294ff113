"""Writes `linalg` operations on a batch of rows, as MLIR text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weft.importers import Imported

Array = NDArray[Any]


@dataclass(frozen=True)
class Tensor:
    """A value of the function."""

    name: str
    shape: tuple[int, ...]
    element: str = "f64"

    @property
    def type(self) -> str:
        return f"tensor<{'x'.join(map(str, self.shape))}x{self.element}>"


def quote(text: str) -> str:
    """`text` as an MLIR string, whatever characters it has."""
    escaped = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}"
        for byte in text.encode(errors="replace")
    )
    return f'"{"".join(escaped)}"'


def _affine_map(rank: int, dimensions: Iterable[int]) -> str:
    def join(indices: Iterable[int]) -> str:
        return ", ".join(f"d{index}" for index in indices)

    return f"affine_map<({join(range(rank))}) -> ({join(dimensions)})>"


class Writer:
    """A function of one secret table. The first axis of a secret counts rows."""

    def __init__(self, batch: int, width: int) -> None:
        self.argument = Tensor("%rows", (batch, width))
        #: The name that the next operations get as their location.
        self.location = "input"
        #: For each column, the number whose multiples encryption accepts, or 0.
        self.resolutions: Array = np.zeros(width)
        self._lines: list[str] = []
        self._blobs: dict[str, Array] = {}

    def constant(self, array: Array) -> Tensor:
        is_index = array.dtype.kind == "i"
        name = f"weights{len(self._blobs)}"
        self._blobs[name] = np.ascontiguousarray(
            array, np.int64 if is_index else np.float64
        )
        return self._add(
            f"arith.constant dense_resource<{name}> :",
            array.shape,
            "i64" if is_index else "f64",
        )

    def matmul(self, rows: Tensor, matrix: Array) -> Tensor:
        weights = self.constant(matrix)
        zeros = self._splat(0.0, (rows.shape[0], matrix.shape[1]))
        return self._add(
            f"linalg.matmul ins({rows.name}, {weights.name} : {rows.type}, "
            f"{weights.type}) outs({zeros.name} : {zeros.type}) ->",
            zeros.shape,
        )

    def combine(self, operation: str, rows: Tensor, row: Array) -> Tensor:
        """Applies a binary `operation` to each of the rows and a public one."""
        body = [f"%y = {operation} %x, %w : f64"]
        return self._map({"%x": rows, "%w": self.constant(row)}, body, rows.shape)

    def apply(self, body: Sequence[str], rows: Tensor) -> Tensor:
        """Applies `body`, which computes `%y` from `%x`, to each element."""
        return self._map({"%x": rows}, body, rows.shape)

    def gather(self, rows: Tensor, columns: Array) -> Tensor:
        """As `rows[:, columns]` in NumPy."""
        body = [
            "%row = linalg.index 0 : index",
            "%column = arith.index_cast %i : i64 to index",
            f"%y = tensor.extract {rows.name}[%row, %column] : {rows.type}",
        ]
        shape = (rows.shape[0], *columns.shape)
        return self._map({"%i": self.constant(columns)}, body, shape)

    def add(self, left: Tensor, right: Tensor) -> Tensor:
        return self._add(f"arith.addf {left.name}, {right.name} :", left.shape)

    def multiply_halves(self, rows: Tensor) -> Tensor:
        """The first half of each row times its second half."""
        count, half = rows.shape[0], rows.shape[1] // 2
        left, right = (
            self._add(
                f"tensor.extract_slice {rows.name}[0, {first}] [{count}, {half}] "
                f"[1, 1] : {rows.type} to",
                (count, half),
            )
            for first in (0, half)
        )
        return self._add(f"arith.mulf {left.name}, {right.name} :", left.shape)

    def close(self, name: str, result: Tensor, finish: str | None) -> Imported:
        """Ends the function. The client applies `finish` after decryption."""
        of_argument = ["secret.secret", "he.batch"]
        if self.resolutions.any():
            numbers = ", ".join(f"{number:e}" for number in self.resolutions)
            of_argument.append(f"he.resolution = [{numbers}]")
        of_result = ["he.batch"] + ([f'he.finish = "{finish}"'] if finish else [])
        location = f"loc({quote(self.location)})"
        lines = [
            f"func.func @{name}({self.argument.name}: {self.argument.type} "
            f'{{{", ".join(of_argument)}}} loc("input"))',
            f"    -> ({result.type} {{{', '.join(of_result)}}}) {{",
            *self._lines,
            f"  return {result.name} : {result.type} {location}",
            # The report gives no row to a step with the function's own location.
            f'}} loc(fused<"function">[{quote(self.location)}])\n',
        ]
        return Imported("\n".join(lines), self._blobs)

    def _add(self, text: str, shape: tuple[int, ...], element: str = "f64") -> Tensor:
        """Adds an operation, whose `text` lacks only the type of its result."""
        result = Tensor(f"%{len(self._lines)}", shape, element)
        self._lines.append(
            f"  {result.name} = {text} {result.type} loc({quote(self.location)})"
        )
        return result

    def _splat(self, number: float, shape: tuple[int, ...]) -> Tensor:
        return self._add(f"arith.constant dense<{number}> :", shape)

    def _map(
        self, inputs: dict[str, Tensor], body: Sequence[str], shape: tuple[int, ...]
    ) -> Tensor:
        """An element-wise operation. An input of a lower rank serves every row."""
        rank = len(shape)
        output = self._add("tensor.empty() :", shape)
        tensors = inputs.values()
        maps = ", ".join(
            _affine_map(rank, range(rank - len(tensor.shape), rank))
            for tensor in (*tensors, output)
        )
        iterators = ", ".join(['"parallel"'] * rank)
        names = ", ".join(tensor.name for tensor in tensors)
        types = ", ".join(tensor.type for tensor in tensors)
        elements = ", ".join(f"{name}: {each.element}" for name, each in inputs.items())
        lines = [
            f"linalg.generic {{indexing_maps = [{maps}],",
            f"    iterator_types = [{iterators}]}}",
            f"    ins({names} : {types}) outs({output.name} : {output.type}) {{",
            f"^bb0({elements}, %unused: f64):",
            *(f"  {line} loc({quote(self.location)})" for line in body),
            "  linalg.yield %y : f64",
            "} ->",
        ]
        return self._add("\n  ".join(lines), shape)
