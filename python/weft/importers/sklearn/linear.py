"""Reads linear models, and support vector machines with a linear kernel."""

import itertools
from typing import Any

import numpy as np

from weft.importers.sklearn.features import Features
from weft.importers.sklearn.functions import EXP, IS_POSITIVE, LOG_SIGMOID, SOFTSIGN
from weft.importers.sklearn.readers import Reader
from weft.importers.sklearn.scores import finish_with_softmax, split_decision


def _write_linear(model: Any, features: Features) -> None:
    weights = model.coef_
    if hasattr(weights, "toarray"):
        weights = weights.toarray()
    features.multiply(np.atleast_2d(weights).T)
    features.shift(np.ravel(model.intercept_))


def _write_generalized(model: Any, features: Features) -> None:
    _write_linear(model, features)
    link = getattr(model, "link", "log")
    if link == "log" or (link == "auto" and model.power > 0):
        features.apply(EXP)


def _write_decision(model: Any, features: Features) -> None:
    _write_linear(model, features)
    split_decision(features)


def _write_one_versus_rest(model: Any, features: Features) -> None:
    """Each class has a sigmoid, and those are scaled to add up to 1."""
    _write_linear(model, features)
    if features.width > 1:
        features.apply(LOG_SIGMOID)
    finish_with_softmax(features)


def _write_logistic(model: Any, features: Features) -> None:
    # Only scikit-learn before 1.8 has `multi_class`.
    scheme = getattr(model, "multi_class", "auto")
    if scheme == "ovr" or model.solver == "liblinear":
        _write_one_versus_rest(model, features)
        return
    _write_linear(model, features)
    if scheme == "multinomial":
        split_decision(features)
    finish_with_softmax(features)


def _write_sgd(model: Any, features: Features) -> None:
    write = _write_one_versus_rest if model.loss == "log_loss" else _write_decision
    write(model, features)


def _check_sgd(model: Any) -> str | None:
    if model.loss == "modified_huber":
        return "loss='modified_huber' is not supported; use 'log_loss' or 'hinge'"
    return None


def _write_svc(model: Any, features: Features) -> None:
    """There is a decision for each pair of classes, positive for the first.

    A class's score is the pairs that it wins, plus less than a third of a vote
    for the sum of its decisions.
    """
    _write_decision(model, features)
    classes = len(model.classes_)
    if classes == 2:
        return
    pairs = list(itertools.combinations(range(classes), 2))
    signs = np.zeros((len(pairs), classes))
    for row, pair in zip(signs, pairs, strict=True):
        row[list(pair)] = 1, -1
    confidences = features.fork()
    confidences.multiply(signs)
    confidences.apply(SOFTSIGN)
    confidences.scale(1 / 3)
    features.scale(-1)
    features.apply(IS_POSITIVE)
    features.multiply(-signs)
    features.shift((signs > 0).sum(axis=0))
    features.add(confidences)


def _check_kernel(model: Any) -> str | None:
    if model.kernel != "linear":
        return f"kernel={model.kernel!r} is not supported; use kernel='linear'"
    return None


def _check_svc(model: Any) -> str | None:
    if hasattr(model, "predict_proba"):
        return "probability=True is not supported; use LogisticRegression"
    if len(model.classes_) > 2 and model.decision_function_shape != "ovr":
        return "decision_function_shape='ovo' has no score for a class; use 'ovr'"
    return _check_kernel(model)


_REGRESSORS = """
    ARDRegression BayesianRidge ElasticNet ElasticNetCV HuberRegressor Lars LarsCV
    Lasso LassoCV LassoLars LassoLarsCV LassoLarsIC LinearRegression LinearSVR
    MultiTaskElasticNet MultiTaskElasticNetCV MultiTaskLasso MultiTaskLassoCV
    OrthogonalMatchingPursuit OrthogonalMatchingPursuitCV PassiveAggressiveRegressor
    QuantileRegressor Ridge RidgeCV SGDRegressor TheilSenRegressor
"""
_CLASSIFIERS = """
    LinearSVC PassiveAggressiveClassifier Perceptron RidgeClassifier RidgeClassifierCV
"""

READERS = {
    **dict.fromkeys(_REGRESSORS.split(), Reader(_write_linear)),
    **dict.fromkeys(_CLASSIFIERS.split(), Reader(_write_decision)),
    "GammaRegressor": Reader(_write_generalized),
    "PoissonRegressor": Reader(_write_generalized),
    "TweedieRegressor": Reader(_write_generalized),
    "LogisticRegression": Reader(_write_logistic),
    "LogisticRegressionCV": Reader(_write_logistic),
    "SGDClassifier": Reader(_write_sgd, _check_sgd),
    "SVC": Reader(_write_svc, _check_svc),
    "NuSVC": Reader(_write_svc, _check_svc),
    "SVR": Reader(_write_linear, _check_kernel),
    "NuSVR": Reader(_write_linear, _check_kernel),
}
