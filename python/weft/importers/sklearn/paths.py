"""Computes a sum of decision trees without a branch.

A row reaches a leaf if it meets every condition on the path from the root. All
conditions of all paths are decided by one comparison, as a table of 0 and 1:

                 leaf 0     leaf 1     leaf 2
    1st          x <= 3     x <= 3     x > 3
    2nd          y <= 7     y > 7      x > 3      a short path repeats its last

The product down a column is 1 for the leaf that is reached, and the result is
the sum of those products times the leaves' values. Paths of d conditions take
log2(d) levels after the comparison. A condition is decided once for each leaf
below it, since spare slots are free and copying a decision would take a level.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from weft.importers.sklearn.features import Features
from weft.importers.sklearn.functions import IS_POSITIVE
from weft.importers.sklearn.writer import Array

#: The slots of the largest ciphertext. Beyond them, copies are no longer free.
_MOST_SLOTS = 1 << 15


@dataclass(frozen=True)
class Tree:
    """Arrays with an entry for each node. The root is node 0."""

    #: The child for a feature up to the threshold, or -1 at a leaf.
    left: Array
    right: Array
    features: Array
    thresholds: Array
    #: For each node, a row of what it adds to the results if it is a leaf.
    values: Array


class _Condition(NamedTuple):
    """Holds where `sign * (row[feature] - threshold)` is positive."""

    feature: int
    threshold: float
    sign: int


_Path = tuple[_Condition, ...]


def _list_leaves(tree: Tree) -> Iterator[tuple[_Path, Array]]:
    pending: list[tuple[int, _Path]] = [(0, ())]
    while pending:
        node, path = pending.pop()
        feature, threshold = int(tree.features[node]), float(tree.thresholds[node])
        if tree.left[node] < 0:
            yield path, tree.values[node]
        elif threshold == np.inf:
            # Only a missing value goes right, and encryption refuses those.
            pending.append((tree.left[node], path))
        else:
            for sign, child in (1, tree.right[node]), (-1, tree.left[node]):
                # The new condition implies an earlier one of its feature and sign.
                rest = (c for c in path if (c.feature, c.sign) != (feature, sign))
                pending.append((child, (*rest, _Condition(feature, threshold, sign))))


def _compare(conditions: Sequence[_Condition], features: Features) -> None:
    """Makes the features a 0 or 1 for each condition."""
    columns, thresholds, signs = map(np.array, zip(*conditions, strict=True))
    features.select(columns)
    features.shift(-thresholds)
    # One polynomial serves all columns, so they should have the same range.
    reach = np.abs(features.samples).max(axis=0)
    features.scale(signs / np.where(reach > 0, reach, 1))
    features.apply(IS_POSITIVE)


def _compare_distinct(conditions: Sequence[_Condition], features: Features) -> None:
    """Likewise, but compares with each threshold once, and copies the outcome."""
    splits = [condition._replace(sign=1) for condition in conditions]
    numbers = {split: number for number, split in enumerate(dict.fromkeys(splits))}
    _compare(list(numbers), features)
    features.select(np.array([numbers[split] for split in splits]))
    signs = np.array([condition.sign for condition in conditions])
    features.scale(signs)
    features.shift(signs < 0)


def write_sum(trees: Sequence[Tree], features: Features) -> None:
    """Replaces the features by the sum of the trees' values."""
    leaves: dict[_Path, Array] = {}
    for tree in trees:
        for path, value in _list_leaves(tree):
            key = tuple(sorted(path))
            leaves[key] = leaves.get(key, 0) + value
    results = trees[0].values.shape[1]
    constant = leaves.pop((), np.zeros(results))
    leaves = {path: value for path, value in leaves.items() if value.any()}
    if not leaves:
        features.multiply(np.zeros((features.width, results)))
        features.shift(constant)
        return

    levels = (max(map(len, leaves)) - 1).bit_length()
    table = [path[min(i, len(path) - 1)] for i in range(1 << levels) for path in leaves]
    fits = features.writer.argument.shape[0] * len(table) <= _MOST_SLOTS
    (_compare if fits else _compare_distinct)(table, features)
    for _ in range(levels):
        features.multiply_halves()
    features.multiply(np.array(list(leaves.values())))
    features.shift(constant)
