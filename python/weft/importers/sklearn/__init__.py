"""Imports a fitted scikit-learn estimator, or a pipeline of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from weft.errors import Error
from weft.importers import Imported
from weft.importers.sklearn.features import Features
from weft.importers.sklearn.steps import list_steps
from weft.importers.sklearn.writer import Writer


def import_estimator(estimator: Any, samples: NDArray[Any], batch: int) -> Imported:
    """Writes `estimator` as a function of `batch` rows.

    The function gives what the first of these methods does that the estimator
    has: `predict_proba`, `decision_function`, `predict` and `transform`. A
    `decision_function` d of two classes becomes the two scores -d and d.

    `samples` holds a row in each line. Only trees use it: to scale the operands
    of their comparisons, and to see which features are rounded.
    """
    steps = list_steps(estimator)
    first = steps[0].estimator if steps else estimator
    width = getattr(first, "n_features_in_", samples.shape[1])
    if samples.shape[1] != width:
        raise Error(
            f"the estimator was fitted on {width} features, "
            f"but the samples have {samples.shape[1]}"
        )
    if not np.isfinite(samples).all():
        row, column = np.argwhere(~np.isfinite(samples))[0]
        names = getattr(first, "feature_names_in_", range(width))
        raise Error(
            f"in sample {row}, feature {names[column]!r} is {samples[row, column]}"
        )

    writer = Writer(batch, width)
    features = Features(writer, samples)
    for step in steps:
        writer.location = step.name
        step.write(features)
    name = type(steps[-1].estimator if steps else estimator).__name__
    return writer.close(name, features.compute(), features.finish)
