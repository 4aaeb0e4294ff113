"""Reads decision trees, and the forests and boosted ensembles made of them."""

from typing import Any

import numpy as np

from weft.importers.sklearn.features import Features
from weft.importers.sklearn.functions import EXP
from weft.importers.sklearn.paths import Tree, write_sum
from weft.importers.sklearn.readers import Reader
from weft.importers.sklearn.scores import finish_with_softmax
from weft.importers.sklearn.writer import Array


def _undo_rounding(thresholds: Array) -> Array:
    """For each threshold t, the number up to which `float32(x) <= t` holds.

    That is halfway between the last `float32` up to t and the next one.
    """
    nearest = thresholds.astype(np.float32)
    below = np.where(
        nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest
    )
    above = np.nextafter(below, np.float32(np.inf))
    halfway = (below.astype(float) + above) / 2
    rounds_up = halfway.astype(np.float32) == above
    last: Array = np.where(rounds_up, np.nextafter(halfway, -np.inf), halfway)
    return last


def _read_tree(estimator: Any, values: Array) -> Tree:
    tree = estimator.tree_
    return Tree(
        tree.children_left,
        tree.children_right,
        tree.feature,
        _undo_rounding(tree.threshold),
        values,
    )


def _write_forest(model: Any, features: Features) -> None:
    """The mean of the trees. A single tree is a forest of one."""
    members = getattr(model, "estimators_", [model])
    trees = []
    for member in members:
        values = member.tree_.value.reshape(member.tree_.node_count, -1)
        if hasattr(model, "classes_"):
            values = values / values.sum(axis=1, keepdims=True)
        trees.append(_read_tree(member, values / len(members)))
    write_sum(trees, features)


def _check_forest(model: Any) -> str | None:
    if hasattr(model, "classes_") and model.n_outputs_ > 1:
        return "a classifier of several outputs is not supported; fit one for each"
    return _check_categories(model)


def _check_categories(model: Any) -> str | None:
    members = getattr(model, "estimators_", [model])
    if any(np.any(getattr(each, "is_categorical_", None)) for each in members):
        return "categorical features are not supported; encode them as numbers first"
    return None


def _write_boosting(model: Any, features: Features) -> None:
    """Each round has a tree for each score."""
    scores = model.learning_rate * np.eye(model.estimators_.shape[1])
    trees = [
        _read_tree(member, np.outer(member.tree_.value, score))
        for members in model.estimators_
        for member, score in zip(members, scores, strict=True)
    ]
    write_sum(trees, features)
    features.shift(model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0])
    if model.loss == "exponential":
        features.scale(2)
    if hasattr(model, "classes_"):
        finish_with_softmax(features)


def _check_boosting(model: Any) -> str | None:
    if model.init not in (None, "zero"):
        return "an estimator as init is not supported; use init=None"
    return None


def _write_histogram_boosting(model: Any, features: Features) -> None:
    """These trees compare in `float64`, and their leaves include the rate."""
    scores = np.eye(model.n_trees_per_iteration_)
    trees = []
    for members in model._predictors:
        for member, score in zip(members, scores, strict=True):
            nodes = member.nodes
            trees.append(
                Tree(
                    np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)),
                    nodes["right"],
                    nodes["feature_idx"],
                    nodes["num_threshold"],
                    np.outer(nodes["value"], score),
                )
            )
    write_sum(trees, features)
    features.shift(np.ravel(model._baseline_prediction))
    if hasattr(model, "classes_"):
        finish_with_softmax(features)
    elif model.loss in ("gamma", "poisson"):
        features.apply(EXP)


def _check_histogram_boosting(model: Any) -> str | None:
    if not isinstance(model.loss, str):
        return "a loss object is not supported; give the loss by name"
    return _check_categories(model)


_FAMILIES = {
    "DecisionTree": Reader(_write_forest, _check_forest),
    "ExtraTree": Reader(_write_forest, _check_forest),
    "ExtraTrees": Reader(_write_forest, _check_forest),
    "RandomForest": Reader(_write_forest, _check_forest),
    "GradientBoosting": Reader(_write_boosting, _check_boosting),
    "HistGradientBoosting": Reader(
        _write_histogram_boosting, _check_histogram_boosting
    ),
}

READERS = {
    family + task: reader
    for family, reader in _FAMILIES.items()
    for task in ("Classifier", "Regressor")
}
