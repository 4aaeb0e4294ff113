"""The exception that every refusal raises."""

import importlib
from types import ModuleType


class Error(Exception):
    """A refusal or a failure. Its message names the cause."""

    __module__ = "weft"


def require(module: str, extra: str) -> ModuleType:
    """Imports a module that comes with one of the package's extras."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise Error(
            f"this needs {error.name}; install it with: pip install 'weft-he[{extra}]'"
        ) from error
