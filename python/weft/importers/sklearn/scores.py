"""Gives a classifier's result one score for each class."""

import numpy as np

from weft.importers.sklearn.features import Features


def split_decision(features: Features) -> None:
    """Turns the one decision d between two classes into the scores -d and d."""
    if features.width == 1:
        features.multiply(np.array([[-1.0, 1.0]]))


def finish_with_softmax(features: Features) -> None:
    """Has the client turn logits into probabilities.

    For two classes there is one logit z, and softmax(-z / 2, z / 2) is
    (1 - sigmoid(z), sigmoid(z)).
    """
    if features.width == 1:
        features.scale(0.5)
        split_decision(features)
    features.finish = "softmax"
