"""The side that owns the model, and sees only ciphertexts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from weft import _core
from weft.errors import Error
from weft.messages import (
    APP,
    Encrypted,
    EvaluationKeys,
    FilePath,
    Stored,
    read_encrypted,
    read_keys,
    to_path,
)
from weft.progress import Listener, Progress
from weft.turns import check_count, in_groups, read_argument


class Server:
    """A model that is loaded on its target, with one client's evaluation keys.

    It refuses a model that would not fit in memory, before any key is made.

    Args:
        app: A folder from `Model.save` or `he-run compile`, or its `server.weft`.
        keys: What `Client.evaluation_keys` returned, or its bytes or file.
        target: Where to run, if not on the target that the app was compiled for.
    """

    def __init__(
        self,
        app: FilePath | _core.App,
        keys: EvaluationKeys | Stored,
        *,
        target: str | None = None,
    ) -> None:
        with Progress("Reading the keys") as progress:
            if not isinstance(app, _core.App):
                app = _core.App.load(to_path(app, APP))
            self._program = app.program
            self._evaluator = app.make_evaluator(
                read_keys(self._program, keys),
                None if target is None else str(target),
                Listener(progress),
            )
        self._input_count = len(self._program.inputs)

    def set_public(self, *values: Any) -> None:
        """Gives the public arguments, for all evaluations until the next call."""
        ports = self._program.public_inputs
        check_count(ports, values, "public argument")
        arrays = [
            read_argument(port, value, f"public argument {index}")
            for index, (port, value) in enumerate(zip(ports, values, strict=True))
        ]
        if any(np.iscomplexobj(array) for array in arrays):
            raise Error("public arguments must be real")
        self._evaluator.set_public_inputs(
            [np.asarray(array, dtype=np.float64, order="C") for array in arrays]
        )

    def evaluate(self, inputs: Encrypted | Stored) -> Encrypted:
        """Evaluates what `Client.encrypt` returned, or its bytes or file."""
        encrypted = read_encrypted(self._program, inputs, self._input_count)
        results: list[Sequence[_core.Ciphertext]] = []
        for group in in_groups(len(encrypted._turns), "Evaluating"):
            results += self._evaluate_turns(encrypted._turns[group.start : group.stop])
        return Encrypted(results, encrypted.rows)

    def _evaluate_turns(
        self, turns: Sequence[Sequence[_core.Ciphertext]]
    ) -> list[list[_core.Ciphertext]]:
        if len(turns) != 1:
            return self._evaluator.evaluate_many(turns)
        with Progress("Evaluating"):
            return [self._evaluator.evaluate(turns[0])]
