"""Cuts rows into the batches that a program takes, and joins their results.

One evaluation is a *turn*. With a batch of 4, six rows take two turns, and the
second is padded with copies of its last row:

    rows     0 1 2 3 4 5
    turns   [0 1 2 3] [4 5 5 5]
"""

import math
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from weft import _core
from weft.arrays import Array, check_shape, to_array, to_elements
from weft.errors import Error
from weft.progress import Progress

#: One array, or a tuple if the model has several results.
Results = Any
#: The flat results of one turn, or its refusal.
Outcome = list[Array] | Error


def get_batch(ports: Sequence[_core.Port]) -> int | None:
    """The rows of a turn, or None if the arguments have their own shapes."""
    return next((port.shape[0] for port in ports if port.is_batched), None)


def check_count(ports: Sequence[_core.Port], values: Sequence[Any], noun: str) -> None:
    if len(values) != len(ports):
        raise Error(f"the model takes {len(ports)} {noun}(s), but got {len(values)}")


def read_argument(port: _core.Port, value: Any, what: str) -> Array:
    array = to_array(value, what, port.columns)
    if not port.is_batched:
        check_shape(array, port.shape, what)
    elif array.ndim == 0 or list(array.shape[1:]) != port.shape[1:]:
        wanted = ", ".join(["rows", *map(str, port.shape[1:])])
        hint = "; for one row, pass x[None]" * (list(array.shape) == port.shape[1:])
        raise Error(f"{what} must have the shape ({wanted}), not {array.shape}{hint}")
    return array


def blame(rows: range | None, error: Error) -> Error:
    """The refusal, with its rows at the start of the message."""
    if rows is None:
        return error
    batch = f"the batch of rows {rows[0]} to {rows[-1]}"
    return Error(f"{f'row {rows[0]}' if len(rows) == 1 else batch}: {error}")


class Turns:
    """The rows of each turn. Without batches there is one turn, whose rows are None."""

    def __init__(self, rows: int | None, batch: int | None) -> None:
        self.rows = rows
        self.batch = batch or 1

    def __len__(self) -> int:
        return 1 if self.rows is None else -(-self.rows // self.batch)

    def __getitem__(self, turn: int) -> range | None:
        if self.rows is None:
            return None
        return range(self.rows)[turn * self.batch : (turn + 1) * self.batch]

    def join(self, ports: Sequence[_core.Port], outcomes: Sequence[Outcome]) -> Results:
        """Joins the turns' results. If any was refused, the error has the others."""
        refusals = {
            turn: outcome
            for turn, outcome in enumerate(outcomes)
            if isinstance(outcome, Error)
        }
        if refusals and self.rows is None:
            raise refusals[0]
        blank = [np.full(math.prod(port.shape), np.nan) for port in ports if refusals]
        results = self._stack(
            ports, [blank if isinstance(each, Error) else each for each in outcomes]
        )
        if not refusals:
            return results
        rows = [row for turn in refusals for row in self[turn] or ()]
        error = Error(
            f"{refusals[min(refusals)]}\n{len(rows)} of {self.rows} rows are refused. "
            "This error's `rows` lists them, and its `results` has the others."
        )
        error.rows, error.results = rows, results
        raise error

    def _stack(self, ports: Sequence[_core.Port], turns: list[list[Array]]) -> Results:
        """Joins the flat results of each turn, and drops those of the padding."""
        results = []
        for index, port in enumerate(ports):
            stacked = np.reshape(
                [turn[index] for turn in turns], (len(turns), *port.shape)
            )
            stacked = stacked if port.is_complex else stacked.real.copy()
            # Only a refused row is NaN, which no integer can be.
            if port.is_integer and not np.isnan(stacked).any():
                stacked = stacked.astype(np.int64)
            if self.rows is None:
                results.append(stacked[0, ...])
            elif port.is_batched:
                results.append(stacked.reshape(-1, *port.shape[1:])[: self.rows])
            elif self.rows % self.batch == 0:
                results.append(stacked)
            else:
                raise Error(
                    f"result {index} has no rows, so padding would change it; "
                    f"pass a multiple of {self.batch} rows"
                )
        return results[0] if len(results) == 1 else tuple(results)


class Arguments:
    """Checked arguments, with any number of rows."""

    def __init__(self, ports: Sequence[_core.Port], values: Sequence[Any]) -> None:
        check_count(ports, values, "argument")
        self.ports = ports
        self.arrays = [
            read_argument(port, value, f"argument {index}")
            for index, (port, value) in enumerate(zip(ports, values, strict=True))
        ]
        counts = [
            len(array)
            for port, array in zip(ports, self.arrays, strict=True)
            if port.is_batched
        ]
        if len(set(counts)) > 1:
            raise Error(f"the arguments differ in their numbers of rows: {counts}")
        self.turns = Turns(counts[0] if counts else None, get_batch(ports))

    def check(self, program: _core.Program) -> None:
        """Refuses secret arguments that encryption would, before any long work."""
        errors, refused = [], list[int]()
        for rows in map(self.turns.__getitem__, range(len(self.turns))):
            for index, elements in enumerate(self.take(rows)):
                try:
                    program.check_input(index, elements)
                except Error as error:
                    what = f"argument {index}: " * (len(self.ports) > 1)
                    errors.append(blame(rows, Error(f"{what}{error}")))
                    refused += rows or ()
                    break
        if errors:
            errors[0].rows = refused
            raise errors[0]

    def take(self, rows: range | None) -> list[Array]:
        """The elements of each argument for one turn on these rows."""
        if rows is None:
            return [to_elements(array) for array in self.arrays]
        padded = np.minimum(rows.start + np.arange(self.turns.batch), rows[-1])
        return [
            to_elements(array[padded] if port.is_batched else array)
            for port, array in zip(self.ports, self.arrays, strict=True)
        ]


def in_groups(count: int, activity: str) -> Iterator[range]:
    """Yields the turns below `count` in groups, and shows the progress.

    A group grows until it takes about a quarter of a second. That lets transfers
    overlap with evaluations, and keeps few ciphertexts in memory.
    """
    if count == 1:
        yield range(1)
        return
    done, size = 0, 1
    with Progress(activity, total=count) as progress:
        while done < count:
            start = time.monotonic()
            yield range(done, min(done + size, count))
            done += size
            progress.done = done
            size *= 2 if time.monotonic() - start < 0.125 else 1
