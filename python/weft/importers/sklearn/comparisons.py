"""Decides the conditions of trees, all in one comparison."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weft.importers.sklearn.features import Features
from weft.importers.sklearn.functions import IS_POSITIVE
from weft.importers.sklearn.writer import Array

#: The slots of the largest ciphertext. Beyond them, copies are no longer free.
_MOST_SLOTS = 1 << 15
_RESOLUTIONS = (1.0, 0.1, 0.01)
#: If so many rows have a resolution, at most one unseen row in as many lacks it.
_LEAST_ROWS = 100
#: A resolution is not used if a feature has more steps than this.
_MOST_STEPS = 1 << 20


class Condition(NamedTuple):
    """Holds where `sign * (row[feature] - threshold)` is positive."""

    feature: int
    threshold: float
    sign: int


def _find_resolution(rows: Array) -> float | None:
    for resolution in _RESOLUTIONS if len(rows) >= _LEAST_ROWS else ():
        steps = rows / resolution
        is_whole = np.allclose(steps, steps.round(), rtol=1e-13, atol=1e-10)
        if is_whole and np.abs(steps).max() <= _MOST_STEPS:
            return resolution
    return None


def _subtract_in_steps(columns: Array, thresholds: Array, features: Features) -> bool:
    """Takes the distances in steps of a resolution, if that avoids ties.

    A tree that was trained on the ages 30 and 32 has a threshold at 31, and
    would refuse that age as a tie. If all samples are whole numbers, encryption
    can insist on those, and the threshold can then move to 31.5.
    """
    scaling = features.get_scaling()
    resolution = _find_resolution(features.inputs)
    if scaling is None or resolution is None:
        return False
    factors, addends = (array[columns] for array in scaling)
    steps = (thresholds - addends) / factors / resolution
    distances = np.abs(steps - steps.round())
    # This near, the side would depend on how a scaler rounds.
    is_blurred = (distances < 1e-14 * (1 + np.abs(steps))) & (
        (factors != 1) | (addends != 0) | (resolution != 1)
    )
    if (distances > 0.01).all() or is_blurred.any() or (factors < 0).any():
        return False
    features.writer.resolution = resolution
    features.restart(features.writer.argument, features.inputs)
    features.select(columns)
    features.scale(1 / resolution)
    features.shift(-np.floor(steps) - 0.5)
    return True


def _compare_each(conditions: Sequence[Condition], features: Features) -> None:
    columns, thresholds, signs = map(np.array, zip(*conditions, strict=True))
    if not _subtract_in_steps(columns, thresholds, features):
        features.select(columns)
        features.shift(-thresholds)
        # One polynomial serves all columns, so they should have the same range.
        reach = np.abs(features.samples).max(axis=0)
        features.scale(1 / np.where(reach > 0, reach, 1))
    features.scale(signs)
    features.apply(IS_POSITIVE)


def compare(conditions: Sequence[Condition], features: Features) -> None:
    """Replaces the features by a 0 or 1 for each condition.

    Many conditions have the same threshold. Each is decided anew while the
    slots suffice, since copying an outcome takes a level.
    """
    if features.writer.argument.shape[0] * len(conditions) <= _MOST_SLOTS:
        _compare_each(conditions, features)
        return
    splits = [condition._replace(sign=1) for condition in conditions]
    numbers = {split: number for number, split in enumerate(dict.fromkeys(splits))}
    _compare_each(list(numbers), features)
    features.select(np.array([numbers[split] for split in splits]))
    signs = np.array([condition.sign for condition in conditions])
    features.scale(signs)
    features.shift(signs < 0)
