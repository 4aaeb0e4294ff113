"""Lists the steps of a pipeline, and refuses those that cannot be imported."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from weft.errors import Error, require
from weft.importers.sklearn import linear, networks, transformers, trees
from weft.importers.sklearn.features import Features

_READERS = transformers.READERS | linear.READERS | networks.READERS | trees.READERS
_SEARCHES = (
    "GridSearchCV",
    "RandomizedSearchCV",
    "HalvingGridSearchCV",
    "HalvingRandomSearchCV",
)


def _get_class_name(estimator: Any) -> str | None:
    """None for a class from elsewhere: even a subclass may compute anything."""
    kind = type(estimator)
    return kind.__name__ if kind.__module__.startswith("sklearn.") else None


@dataclass(frozen=True)
class Step:
    #: As in a pipeline's parameters: "prepare__scale" is a step of "prepare".
    name: str
    estimator: Any

    def find_obstacle(self) -> str | None:
        if _get_class_name(self.estimator) in _SEARCHES:
            return "it has no best estimator; fit it with refit=True"
        reader = _READERS.get(_get_class_name(self.estimator) or "")
        if reader is None:
            return "this class is not supported"
        validation = require("sklearn.utils.validation", "sklearn")
        try:
            validation.check_is_fitted(self.estimator)
        except validation.NotFittedError:
            return "it is not fitted; call fit first"
        return reader.find_obstacle(self.estimator)

    def write(self, features: Features) -> None:
        if self.estimator.n_features_in_ != features.width:
            raise Error(
                f"step {self.name!r} was fitted on {self.estimator.n_features_in_} "
                f"features, but gets {features.width}"
            )
        _READERS[type(self.estimator).__name__].write(self.estimator, features)
        features.applied += (self.estimator,)


def _flatten(estimator: Any, names: tuple[str, ...]) -> Iterator[Step]:
    kind = _get_class_name(estimator)
    if kind in _SEARCHES and hasattr(estimator, "best_estimator_"):
        yield from _flatten(estimator.best_estimator_, names)
    elif kind == "Pipeline":
        for name, inner in estimator.steps:
            if inner not in (None, "passthrough"):
                yield from _flatten(inner, (*names, name))
    else:
        yield Step("__".join(names) or type(estimator).__name__, estimator)


def get_feature_names(model: Any) -> Any:
    """The columns that `model` was fitted on, or none.

    A pipeline that starts with "passthrough" does not know them itself.
    """
    first = next((step.estimator for step in _flatten(model, ())), model)
    return getattr(first, "feature_names_in_", ())


def list_steps(estimator: Any) -> list[Step]:
    """The estimators to apply in turn. Raises one error for all that cannot be."""
    steps = list(_flatten(estimator, ()))
    problems = []
    for step in steps:
        if obstacle := step.find_obstacle():
            kind = type(step.estimator).__name__
            subject = kind if step.name == kind else f"step {step.name!r} ({kind})"
            problems.append(f"{subject}: {obstacle}")
    if len(problems) == 1:
        raise Error(f"cannot import {problems[0]}")
    if problems:
        raise Error("\n  ".join([f"cannot import {len(problems)} steps:", *problems]))
    return steps
