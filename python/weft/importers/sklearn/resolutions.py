"""Moves thresholds off the values that a rounded column can take.

A tree that was trained on the ages 30 and 32 has a threshold at 31, and would
refuse that age as a tie. If all sampled ages are whole numbers, encryption can
insist on those, and the threshold can then move to 31.5.
"""

import warnings
from typing import NamedTuple

import numpy as np

from weft.importers.sklearn.features import Features
from weft.importers.sklearn.writer import Array

#: Fewer samples say too little about the rows to come.
_LEAST_ROWS = 24
_LEAST_NONZERO = 8
_MOST_DECIMALS = 9
#: No comparison is sharp enough for a column with more steps than this.
_MOST_STEPS = 1 << 20


class Moved(NamedTuple):
    #: For each column of the argument, its resolution, or 0 for none.
    resolutions: Array
    #: The thresholds, in the argument's units.
    thresholds: Array


def _has_decimals(values: Array, decimals: int) -> Array:
    """Which values encryption accepts at a resolution of 10^-decimals."""
    divisor = 10.0**decimals
    steps = np.round(values * divisor)
    accepted: Array = (values == steps / divisor) | (values == steps * (1 / divisor))
    return accepted


def _count_decimals(values: Array) -> int | None:
    if len(values) < _LEAST_ROWS or np.count_nonzero(values) < _LEAST_NONZERO:
        return None
    for decimals in range(_MOST_DECIMALS + 1):
        if np.abs(values).max() * 10**decimals > _MOST_STEPS:
            break
        if _has_decimals(values, decimals).all():
            return decimals
    return None


def _may_gain_a_decimal(values: Array, decimals: int) -> bool:
    """Whether a column from 10.1 to 35.2 should expect a 9.87.

    It should if it may be rounded to significant digits, and its small values
    come near the next lower power of ten.
    """
    sizes = np.abs(values[values != 0])
    logs = np.log10(sizes)
    decade = np.floor(logs.min())
    if decade + 1 + decimals < 3:
        return False
    if not _has_decimals(sizes[logs >= decade + 1], decimals - 1).all():
        return False
    tail = np.quantile(logs, 0.1) - logs.min()
    return bool(logs.min() - tail <= decade)


def _apply_scalers(features: Features, column: int, values: Array) -> Array:
    """What the trees get for these values, with scikit-learn's own rounding."""
    rows = np.zeros((len(values), features.inputs.shape[1]))
    rows[:, column] = values
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X .* feature names")
        for scaler in features.applied:
            rows = np.asarray(scaler.transform(rows))
    return rows[:, column]


def move_thresholds(
    columns: Array, thresholds: Array, features: Features
) -> Moved | None:
    """Gives a resolution to each rounded column that can tie. None if none can."""
    scaling = features.get_scaling()
    if scaling is None or (scaling[0] <= 0).any():
        return None
    factors, addends = (array[columns] for array in scaling)
    moved = (thresholds - addends) / factors
    resolutions = np.zeros(features.inputs.shape[1])
    unmoved = []
    for column in np.unique(columns):
        values = features.inputs[:, column].astype(float)
        decimals = _count_decimals(values)
        if decimals is None:
            continue
        own = columns == column
        steps = moved[own] * 10**decimals
        # A threshold is the mean of two `float32`, so it is only near the grid.
        if (np.abs(steps - steps.round()) > 0.01 + 2**-22 * np.abs(steps)).all():
            continue
        if _may_gain_a_decimal(values, decimals):
            decimals += 1
        divisor = 10.0**decimals
        nearest = np.round(moved[own] * divisor)
        # Encryption accepts both 3 / 10 and 3 * 0.1. If a threshold lies between
        # them, it stays where it is, and the guard refuses both.
        is_left, is_also_left = (
            _apply_scalers(features, column, points) <= thresholds[own]
            for points in (nearest / divisor, nearest * (1 / divisor))
        )
        halfway = (nearest + np.where(is_left, 0.5, -0.5)) / divisor
        moved[own] = np.where(is_left == is_also_left, halfway, moved[own])
        resolutions[column] = 1 / divisor
        if (is_left != is_also_left).any():
            unmoved.append(column)
    if unmoved and np.ptp(resolutions) == 0:
        # One resolution for all columns would leave those ties without a guard.
        is_dropped = columns == unmoved[0]
        moved[is_dropped] = ((thresholds - addends) / factors)[is_dropped]
        resolutions[unmoved[0]] = 0
    return Moved(resolutions, moved) if resolutions.any() else None
