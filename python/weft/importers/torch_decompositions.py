"""Writes common operators that torch-mlir cannot lower in terms of ones that it can."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch_mlir.extras.fx_decomp_util import get_decomposition_table

aten = torch.ops.aten


def make_table() -> dict[Any, Callable[..., Any]]:
    """For each operator that is to be decomposed, a function that computes it."""
    table = dict(get_decomposition_table())
    # A log-softmax stays whole, in case the client can take it over.
    table.pop(aten._log_softmax.default, None)
    return {
        **table,
        aten._cdist_forward.default: _measure_distances,
        aten.cummax.default: functools.partial(_scan_extremes, torch.max),
        aten.cummin.default: functools.partial(_scan_extremes, torch.min),
        aten.median.default: lambda x: _select_median(x.flatten(), 0)[0],
        aten.median.dim: _select_median,
        aten.roll.default: _roll,
        aten.sort.stable: _sort,
    }


def _measure_distances(x: Tensor, y: Tensor, p: float, _mode: int | None) -> Tensor:
    distances: Tensor = torch.linalg.vector_norm(
        x.unsqueeze(-2) - y.unsqueeze(-3), p, -1
    )
    return distances


def _scan_extremes(
    reduce: Callable[[Tensor, int], tuple[Tensor, Tensor]], x: Tensor, dim: int
) -> tuple[Tensor, Tensor]:
    """Reduces each prefix of `a b c` as a row of a square.

    a a a     Each prefix is reversed, since the last of equal elements gives
    b a a     the index of a running maximum, and the first that of a maximum.
    c b a
    """
    positions = torch.arange(x.shape[dim])
    square = (positions[:, None] - positions).clamp(min=0)
    values, steps_back = reduce(x.movedim(dim, -1)[..., square], -1)
    return values.movedim(-1, dim), (positions - steps_back).movedim(-1, dim)


def _select_median(x: Tensor, dim: int, keepdim: bool = False) -> tuple[Tensor, ...]:
    """Of two middle elements, PyTorch takes the lower."""
    middle = (x.shape[dim] - 1) // 2
    picked = (each.narrow(dim, middle, 1) for each in x.sort(dim))
    return tuple(each if keepdim else each.squeeze(dim) for each in picked)


def _roll(x: Tensor, shifts: Sequence[int], dims: Sequence[int] = ()) -> Tensor:
    if not dims:
        return _roll(x.flatten(), shifts, [0]).reshape(x.shape)
    for shift, dim in zip(shifts, dims, strict=True):
        x = x.index_select(dim, (torch.arange(x.shape[dim]) - shift) % x.shape[dim])
    return x


def _sort(
    x: Tensor, *, stable: bool | None, dim: int = -1, descending: bool = False
) -> tuple[Tensor, ...]:
    """The sort that torch-mlir emits keeps equal elements in order anyway."""
    return tuple(aten.sort.default(x, dim, descending))
