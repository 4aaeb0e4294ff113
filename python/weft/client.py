"""The side that owns the data and the secret key."""

from collections.abc import Sequence
from typing import Any, Literal

from weft import _core
from weft.arrays import to_whole
from weft.errors import Error
from weft.messages import (
    APP,
    Encrypted,
    EvaluationKeys,
    FilePath,
    Stored,
    read_encrypted,
    to_path,
)
from weft.turns import Arguments, Outcome, Results, Turns, blame, get_batch, in_groups


class Client:
    """Makes the keys, encrypts inputs and decrypts results.

    Args:
        app: A folder from `Model.save` or `he-run compile`, or its `client.weft`.
        secret_key: A file from `save_secret_key` or `he-run keygen`. By default a
            new key is made.
        security: The least security to accept, since the server chose the app's.
    """

    def __init__(
        self,
        app: FilePath | _core.Program,
        secret_key: FilePath | None = None,
        *,
        security: Literal[128, 192, 256, "none"] = 128,
    ) -> None:
        if security not in (128, 192, 256, "none"):
            raise Error(f"security must be 128, 192, 256 or 'none', not {security!r}")
        if not isinstance(app, _core.Program):
            app = _core.Program.load(
                to_path(app, APP), 0 if security == "none" else security
            )
        self._program = app
        self._inputs, self._outputs = app.inputs, app.outputs
        self._key = (
            _core.SecretKey.generate(app)
            if secret_key is None
            else _core.SecretKey.load(app, to_path(secret_key, "the secret key"))
        )

    def save_secret_key(self, path: FilePath) -> None:
        """Writes the key to a new file, which only you can read."""
        self._key.save(to_path(path))

    def evaluation_keys(self) -> EvaluationKeys:
        """The keys to send to the server, once."""
        return EvaluationKeys(self._key.stream_evaluation_keys())

    def encrypt(self, *inputs: Any) -> Encrypted:
        """Encrypts the secret arguments. The first axis of each counts rows."""
        arguments = Arguments(self._inputs, inputs)
        arguments.check(self._program)
        turns = [
            self._encrypt_turn(arguments, turn)
            for group in in_groups(len(arguments.turns), "Encrypting")
            for turn in group
        ]
        return Encrypted(turns, arguments.turns.rows)

    def decrypt(self, results: Encrypted | Stored, rows: int | None = None) -> Results:
        """Gives results that are right to the model's precision, or raises `Error`.

        Args:
            results: What `Server.evaluate` returned, or its bytes or file.
            rows: For bytes or a file, how many rows were encrypted. Without it,
                the results of the last batch's padding are returned too.
        """
        encrypted = read_encrypted(self._program, results, len(self._outputs))
        count = len(encrypted._turns)
        batch = get_batch(self._inputs)
        rows = encrypted.rows if rows is None else to_whole(rows, "rows")
        if rows is None and (batch or count > 1):
            rows = count * (batch or 1)
        turns = Turns(rows, batch)
        if (rows or 0) < 0 or len(turns) != count:
            raise Error(f"{rows} rows do not make {count} batch(es) of {turns.batch}")
        decrypted = [
            self._decrypt_turn(encrypted._turns[turn], turns[turn])
            for group in in_groups(count, "Decrypting")
            for turn in group
        ]
        return turns.join(self._outputs, decrypted)

    def _encrypt_turn(self, arguments: Arguments, turn: int) -> list[_core.Ciphertext]:
        elements = arguments.take(arguments.turns[turn])
        return [self._key.encrypt(*each) for each in enumerate(elements)]

    def _decrypt_turn(
        self, results: Sequence[_core.Ciphertext], rows: range | None
    ) -> Outcome:
        if len(results) != len(self._outputs):
            raise Error(f"expected {len(self._outputs)} result(s), not {len(results)}")
        try:
            return [self._key.decrypt(*each) for each in enumerate(results)]
        except Error as error:
            return blame(rows, error)
