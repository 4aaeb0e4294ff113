#!/usr/bin/env python3
"""Compiles scikit-learn's classifiers for a table, and checks the held-out rows.

A refused row counts as a miss. Sizes and times are the largest of all splits.
"""

import argparse
import contextlib
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import weft
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Array = NDArray[np.float64]

#: For each model, its class, its parameters and its agreement.
MODELS: dict[str, tuple[Any, dict[str, Any], float | None]] = {
    "logistic": (LogisticRegression, {}, None),
    "mlp": (MLPClassifier, {"hidden_layer_sizes": (32, 16), "max_iter": 500}, 0.99),
    "trees": (GradientBoostingClassifier, {"n_estimators": 20, "max_depth": 3}, 0.99),
}
COLUMNS = (
    "Model | Target | Same class | Refused | Largest error | Keys, MB | Input, KB"
    " | Bootstraps | Compiling, s | Predicted, ms"
)


def answer(
    compute: Callable[[Array], Array], rows: Array, batch: int, classes: int
) -> Array:
    """The probabilities of each row, or NaN for the rows of a refused batch."""
    results = np.full((len(rows), classes), np.nan)
    for first in range(0, len(rows), batch):
        with contextlib.suppress(weft.Error):
            results[first : first + batch] = compute(rows[first : first + batch])
    return results


def measure(name: str, target: str, arguments: argparse.Namespace) -> str:
    """One line of the table."""
    rows, labels = getattr(datasets, f"load_{arguments.data}")(return_X_y=True)
    kind, parameters, agreement = MODELS[name]
    answers, clear, costs = [], [], []
    for seed in range(arguments.splits):
        seen, unseen, classes, _ = train_test_split(rows, labels, random_state=seed)
        classifier = kind(**parameters, random_state=seed)
        estimator = make_pipeline(StandardScaler(), classifier).fit(seen, classes)
        start = time.perf_counter()
        model = weft.compile(
            estimator, seen, agreement=agreement, target=target, batch=arguments.batch
        )
        seconds = time.perf_counter() - start
        report = model.report
        sizes = report.key_bytes / 1e6, report.input_bytes / 1e3
        costs.append([*sizes, report.bootstraps, seconds, report.milliseconds])

        unseen = unseen[: arguments.encrypt]
        clear.append(estimator.predict_proba(unseen))
        compute = model.run if arguments.encrypt else model.simulate
        answers.append(answer(compute, unseen, arguments.batch, len(set(labels))))

    results, expected = np.vstack(answers), np.vstack(clear)
    is_answered = ~np.isnan(results[:, 0])
    same = (is_answered & (results.argmax(axis=1) == expected.argmax(axis=1))).sum()
    error = np.abs(results - expected)[is_answered].max(initial=0)
    keys, inputs, bootstraps, seconds, milliseconds = np.max(costs, axis=0)
    return (
        f"{name} | {target} | {same} of {len(results)}, {same / len(results):.1%}"
        f" | {(~is_answered).sum()} | {error:.1g} | {keys:.1f} | {inputs:.0f}"
        f" | {bootstraps:.0f} | {seconds:.1f} | {milliseconds:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", default="breast_cancer", choices=["breast_cancer", "digits", "wine"]
    )
    parser.add_argument("--models", nargs="+", default=list(MODELS), choices=MODELS)
    parser.add_argument("--targets", nargs="+", default=["avx2", "avx512", "cuda"])
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--batch", type=int, default=1)
    parser.add_argument(
        "--encrypt",
        type=int,
        metavar="ROWS",
        help="encrypt so many rows of each split, rather than simulate all",
    )
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)

    print(f"| {COLUMNS} |\n{'|---' * (COLUMNS.count('|') + 1)}|")
    for name in arguments.models:
        for target in arguments.targets:
            print(f"| {measure(name, target, arguments)} |", flush=True)


if __name__ == "__main__":
    main()
