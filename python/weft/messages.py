"""What a client and a server send each other. The bytes are those of `he-run`."""

import os
from collections.abc import Sequence
from typing import TypeAlias

from weft import _core
from weft.errors import Error
from weft.progress import Progress

FilePath: TypeAlias = str | os.PathLike[str]
#: How errors name the first argument of a client or a server.
APP = "the folder that `Model.save` wrote"
#: A file's bytes, or its path.
Stored: TypeAlias = bytes | bytearray | memoryview | FilePath


def to_path(value: object, what: str = "the file") -> FilePath:
    if not isinstance(value, str | os.PathLike):
        raise Error(f"{what} must be given by its path, not as {type(value).__name__}")
    return value


def check_stored(value: object, what: str) -> None:
    if not isinstance(value, bytes | bytearray | memoryview | str | os.PathLike):
        raise Error(
            f"expected {what}, or their bytes or path, not {type(value).__name__}"
        )


class EvaluationKeys:
    """The keys with which a server evaluates. They cannot decrypt.

    They are computed as they are saved or loaded, so this takes little memory.
    `bytes(keys)` gives them whole.
    """

    def __init__(self, keys: _core.EvaluationKeys) -> None:
        self._keys = keys

    def save(self, path: FilePath) -> None:
        """Writes the file that `he-run eval --eval-keys` takes."""
        with Progress("Making keys"):
            self._keys.save(to_path(path))

    def __bytes__(self) -> bytes:
        with Progress("Making keys"):
            return self._keys.serialize()


def read_keys(
    program: _core.Program, keys: EvaluationKeys | Stored
) -> _core.EvaluationKeys:
    if isinstance(keys, EvaluationKeys):
        return keys._keys
    check_stored(keys, "evaluation keys")
    if isinstance(keys, str | os.PathLike):
        return _core.EvaluationKeys.load(program, keys)
    return _core.EvaluationKeys.deserialize(program, bytes(keys))


class Encrypted:
    """Encrypted inputs or results, for any number of rows.

    `bytes(encrypted)` gives what `save` writes. Those bytes do not say which rows
    are padding, so pass `rows` when you decrypt them.
    """

    def __init__(
        self, turns: Sequence[Sequence[_core.Ciphertext]], rows: int | None
    ) -> None:
        self._turns = turns
        #: The rows without the padding, if that is known.
        self.rows = rows

    def save(self, path: FilePath) -> None:
        """Writes a file. `he-run` takes one that holds a single batch."""
        _core.save_ciphertexts(self._flatten(), to_path(path))

    def __bytes__(self) -> bytes:
        return _core.serialize_ciphertexts(self._flatten())

    def _flatten(self) -> list[_core.Ciphertext]:
        return [ciphertext for turn in self._turns for ciphertext in turn]


def read_encrypted(
    program: _core.Program, data: Encrypted | Stored, count: int
) -> Encrypted:
    """Reads ciphertexts, of which a turn has `count`."""
    if isinstance(data, Encrypted):
        return data
    check_stored(data, "ciphertexts")
    if isinstance(data, str | os.PathLike):
        flat = _core.load_ciphertexts(program, data)
    else:
        flat = _core.deserialize_ciphertexts(program, bytes(data))
    return Encrypted([flat[i : i + count] for i in range(0, len(flat), count)], None)
