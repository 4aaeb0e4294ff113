"""Runs an ordinary model on encrypted data, with CKKS homomorphic encryption.

>>> model = weft.compile(net, samples)  # doctest: +SKIP
>>> print(model.report)  # doctest: +SKIP
>>> y = model.run(x)  # doctest: +SKIP
"""

from weft import _core, nvrtc
from weft.accuracy import Accuracy
from weft.client import Client
from weft.compiler import compile
from weft.errors import Error
from weft.messages import Encrypted, EvaluationKeys
from weft.model import Model
from weft.report import Report
from weft.server import Server

__all__ = [
    "Accuracy",
    "Client",
    "Encrypted",
    "Error",
    "EvaluationKeys",
    "Model",
    "Report",
    "Server",
    "compile",
]
__version__ = _core.version

nvrtc.announce()
