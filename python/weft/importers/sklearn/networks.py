"""Reads multi-layer perceptrons."""

from typing import Any

from weft.importers.sklearn.features import Features
from weft.importers.sklearn.functions import EXP, RELU, SIGMOID, TANH
from weft.importers.sklearn.readers import Reader
from weft.importers.sklearn.scores import finish_with_softmax

_ACTIVATIONS = {"identity": None, "logistic": SIGMOID, "relu": RELU, "tanh": TANH}


def _write_network(network: Any, features: Features) -> None:
    step = features.writer.location
    layers = list(zip(network.coefs_, network.intercepts_, strict=True))
    for number, (weights, biases) in enumerate(layers, 1):
        features.writer.location = f"{step}, layer {number}"
        features.multiply(weights)
        features.shift(biases)
        if number < len(layers) and (activation := _ACTIVATIONS[network.activation]):
            features.apply(activation)

    if network.out_activation_ == "exp":
        features.apply(EXP)
    elif network.out_activation_ == "logistic" and features.width > 1:
        # A row may have any number of the labels.
        features.finish = "sigmoid"
    elif network.out_activation_ != "identity":
        finish_with_softmax(features)


READERS = dict.fromkeys(["MLPClassifier", "MLPRegressor"], Reader(_write_network))
