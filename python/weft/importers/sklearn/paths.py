"""Computes a sum of decision trees without a branch.

A row reaches a leaf if it meets every condition on the path from the root. All
conditions of all paths are decided by one comparison, as a table of 0 and 1:

                 leaf 0     leaf 1     leaf 2
    1st          x <= 3     x <= 3     x > 3
    2nd          y <= 7     y > 7      x > 3      a short path repeats its last

The product down a column is 1 for the leaf that is reached, and the result is
the sum of those products times the leaves' values. Paths of d conditions take
log2(d) levels after the comparison.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from weft.importers.sklearn.comparisons import Condition, compare
from weft.importers.sklearn.features import Features
from weft.importers.sklearn.writer import Array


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


_Path = tuple[Condition, ...]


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
                pending.append((child, (*rest, Condition(feature, threshold, sign))))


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
    compare(table, features)
    for _ in range(levels):
        features.multiply_halves()
    features.multiply(np.array(list(leaves.values())))
    features.shift(constant)
