"""What the importer knows about one class of estimator."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from weft.importers.sklearn.features import Features


@dataclass(frozen=True)
class Reader:
    #: Applies a fitted estimator to the features.
    write: Callable[[Any, Features], None]
    #: Says which setting of a fitted estimator is not supported, if one is not.
    find_obstacle: Callable[[Any], str | None] = lambda _: None
