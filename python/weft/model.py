"""A compiled model."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from weft import _core
from weft.accuracy import Accuracy
from weft.arrays import Array, to_whole
from weft.client import Client
from weft.errors import Error
from weft.messages import FilePath, to_path
from weft.progress import Progress
from weft.report import Report
from weft.server import Server
from weft.turns import Arguments, Outcome, Results, blame, in_groups

#: Following the error through the layers is slow, so it takes only a few turns.
EXPLAINED_TURNS = 4


def take_first(port: _core.Port, samples: Array) -> Array:
    """A copy of the first sample of an argument: one row, or one whole tensor."""
    shape = [1, *port.shape[1:]] if port.is_batched else port.shape
    return samples.flat[: math.prod(shape)].reshape(shape)


class Model:
    """What `weft.compile` returns.

    `simulate` and `run` take the model's arguments. The first axis of each secret
    one counts rows, unless the source was MLIR.
    """

    def __init__(self, app: _core.App, samples: list[Array]) -> None:
        self._app = app
        self._program = program = app.program
        self._inputs, self._outputs = program.inputs, program.outputs
        self._public = app.public_arguments
        secret, public = iter(self._inputs), iter(program.public_inputs)
        self._ports = [
            next(public if position in self._public else secret)
            for position in range(len(self._inputs) + len(self._public))
        ]
        # The report's accuracy is that of the first sample, if there is one.
        self._example = [
            take_first(port, array)
            for port, array in zip(self._ports, samples, strict=False)
        ]
        # A server holds the public arguments of one run at a time.
        self._running = threading.Lock()
        self._public_values: list[Array] | None = None

    def __repr__(self) -> str:
        return f"<weft.Model {self._program.name!r}>"

    @cached_property
    def report(self) -> Report:
        """Time, memory, bytes to send and accuracy, layer by layer."""
        accuracy = self._explain(self._example) if self._example else None
        return Report(self._program, self._app.report(), accuracy)

    def save(self, folder: FilePath) -> None:
        """Writes `client.weft` and `server.weft`, as `he-run compile` does."""
        self._app.save(to_path(folder, "the folder"))

    def simulate(
        self, *arguments: Any, seed: int = 0, explain: bool = False
    ) -> Results:
        """Computes in the clear what `run` would give, with modelled noise.

        Like `run`, it refuses a value beyond its range and a tie. It names the row
        and the layer.

        Args:
            arguments: The model's arguments.
            seed: Draws the noise.
            explain: Whether to return a pair: the results, and an `Accuracy` that
                says which layer loses the most on the first few rows.
        """
        given = Arguments(self._ports, arguments)
        seed = to_whole(seed, "seed")
        turns = self._check_secrets(given).turns
        pool = ThreadPoolExecutor(_core.count_threads())
        try:
            with Progress("Simulating", total=len(turns)) as progress:
                results = []
                for result in pool.map(
                    lambda turn: self._simulate(given, turns[turn], seed + turn),
                    range(len(turns)),
                ):
                    results.append(result)
                    progress.done += 1
        finally:
            pool.shutdown(cancel_futures=True)
        joined = turns.join(self._outputs, results)
        return (joined, self._explain(arguments)) if explain else joined

    def run(self, *arguments: Any) -> Results:
        """Encrypts, evaluates and decrypts, all in this process.

        The first call makes the keys, and later ones use them again.
        """
        given = Arguments(self._ports, arguments)
        inputs = self._check_secrets(given)
        with self._running:
            client, server = self._parties
            self._set_public(server, [given.arrays[i] for i in self._public])
            results = []
            for group in in_groups(len(inputs.turns), "Running"):
                encrypted = [client._encrypt_turn(inputs, turn) for turn in group]
                evaluated = server._evaluate_turns(encrypted)
                for turn, outputs in zip(group, evaluated, strict=True):
                    results.append(client._decrypt_turn(outputs, inputs.turns[turn]))
        return inputs.turns.join(self._outputs, results)

    def _check_secrets(self, given: Arguments) -> Arguments:
        arrays = [a for i, a in enumerate(given.arrays) if i not in self._public]
        secrets = Arguments(self._inputs, arrays)
        secrets.check(self._program)
        return secrets

    @cached_property
    def _parties(self) -> tuple[Client, Server]:
        client = Client(self._program)
        return client, Server(self._app, client.evaluation_keys())

    def _set_public(self, server: Server, values: list[Array]) -> None:
        """Encodes the public arguments, unless they are those of the last run."""
        last = self._public_values
        if last is None or not all(map(np.array_equal, last, values)):
            self._public_values = None
            server.set_public(*values)
            self._public_values = [value.copy() for value in values]

    def _simulate(self, given: Arguments, rows: range | None, seed: int) -> Outcome:
        try:
            return self._app.simulate(given.take(rows), seed % 2**64)
        except Error as error:
            refusal = blame(rows, error)
        # One row spoils its whole batch, so look for it in each half.
        if rows and len(rows) > 1:
            for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
                if isinstance(outcome := self._simulate(given, half, seed), Error):
                    return outcome
        return refusal

    def _explain(self, arguments: Any) -> Accuracy:
        given = Arguments(self._ports, arguments)
        with Progress("Following the error"):
            return Accuracy(
                self._app.measure_accuracy(given.take(given.turns[turn]))
                for turn in range(min(len(given.turns), EXPLAINED_TURNS))
            )
