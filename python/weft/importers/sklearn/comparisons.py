"""Decides the conditions of trees, all in one comparison."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weft.importers.sklearn.features import Features
from weft.importers.sklearn.functions import IS_POSITIVE
from weft.importers.sklearn.resolutions import move_thresholds

#: The slots of the largest ciphertext. Beyond them, copies are no longer free.
_MOST_SLOTS = 1 << 15


class Condition(NamedTuple):
    """Holds where `sign * (row[feature] - threshold)` is positive."""

    feature: int
    threshold: float
    sign: int


def _compare_each(conditions: Sequence[Condition], features: Features) -> None:
    columns, thresholds, signs = map(np.array, zip(*conditions, strict=True))
    moved = move_thresholds(columns, thresholds, features)
    if moved:
        features.writer.resolutions, thresholds = moved
        features.restart(features.writer.argument, features.inputs)
    features.select(columns)
    features.shift(-thresholds)
    if moved and np.ptp(moved.resolutions) == 0:
        # In whole steps, the compiler sees that no row can tie.
        features.scale(1 / moved.resolutions[0])
    else:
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
