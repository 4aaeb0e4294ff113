"""The exception that every refusal raises."""

import importlib
from collections.abc import Sequence
from types import ModuleType
from typing import Any


class Error(Exception):
    """A refusal or a failure. Its message names the cause."""

    __module__ = "weft"

    #: The rows that were refused, with all others of their batches.
    rows: Sequence[int] = ()
    #: If the work was done: all the results, with NaN in those rows.
    results: Any = None


def require(module: str, extra: str) -> ModuleType:
    """Imports a module that comes with one of the package's extras."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise Error(
            f"this needs {error.name}; install it with: pip install 'weft-he[{extra}]'"
        ) from error
