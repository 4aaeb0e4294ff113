"""Functions of one number, each in MLIR and in NumPy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from weft.importers.sklearn.writer import Array


@dataclass(frozen=True)
class Function:
    #: Operations that compute `%y` from `%x`.
    body: Sequence[str]
    evaluate: Callable[[Array], Array]


def _constant(name: str, number: float) -> str:
    return f"{name} = arith.constant {number:.17e} : f64"


_ZERO = _constant("%zero", 0)
_ONE = _constant("%one", 1)
_EXP_OF_NEGATIVE = ["%minus = arith.negf %x : f64", "%exp = math.exp %minus : f64"]

EXP = Function(["%y = math.exp %x : f64"], np.exp)
TANH = Function(["%y = math.tanh %x : f64"], np.tanh)
RELU = Function(
    [_ZERO, "%y = arith.maximumf %x, %zero : f64"], lambda x: np.maximum(x, 0)
)
SIGMOID = Function(
    [
        _ONE,
        *_EXP_OF_NEGATIVE,
        "%sum = arith.addf %one, %exp : f64",
        "%y = arith.divf %one, %sum : f64",
    ],
    lambda x: (1 + np.tanh(x / 2)) / 2,
)
LOG_SIGMOID = Function(
    [*_EXP_OF_NEGATIVE, "%log = math.log1p %exp : f64", "%y = arith.negf %log : f64"],
    lambda x: -np.logaddexp(0, -x),
)
SOFTSIGN = Function(
    [
        _ONE,
        "%size = math.absf %x : f64",
        "%sum = arith.addf %one, %size : f64",
        "%y = arith.divf %x, %sum : f64",
    ],
    lambda x: x / (1 + np.abs(x)),
)
#: 1 for a positive number, and else 0.
IS_POSITIVE = Function(
    [
        _ZERO,
        "%holds = arith.cmpf ogt, %x, %zero : f64",
        "%y = arith.uitofp %holds : i1 to f64",
    ],
    lambda x: (x > 0).astype(float),
)


def clip(low: float, high: float) -> Function:
    body = [
        _constant("%low", low),
        _constant("%high", high),
        "%above = arith.maximumf %x, %low : f64",
        "%y = arith.minimumf %above, %high : f64",
    ]
    return Function(body, lambda x: np.clip(x, low, high))
