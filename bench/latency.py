#!/usr/bin/env python3
"""Times the Python package: its first answer, its overhead, and a large batch."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import weft
from numpy.typing import ArrayLike
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

EXAMPLE = Path(__file__).resolve().parents[1] / "examples/02_mnist"
NETWORK, DIGIT, LABEL = EXAMPLE / "mnist.mlir", EXAMPLE / "digits/test0-label7.csv", 7
FIRST_ANSWER = """
import sys, numpy, weft
network, digit, target = sys.argv[1:]
pixels = numpy.loadtxt(digit, delimiter=",").ravel()
print(*weft.compile(network, target=target).run(pixels))
"""


def time_median(call: Callable[[], object], repeat: int) -> float:
    """In milliseconds, after one call that does not count."""
    times = []
    for _ in range(repeat + 1):
        start = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def check_digit(scores: ArrayLike) -> None:
    if np.argmax(scores) != LABEL:
        sys.exit(f"error: the scores {scores!r} are not those of a {LABEL}")


def time_first_answer(command: Sequence[str]) -> float:
    """A whole process, with an empty cache."""

    def answer() -> None:
        with tempfile.TemporaryDirectory() as cache:
            variables = os.environ | {"WEFT_CACHE_DIR": cache}
            printed = subprocess.check_output(command, env=variables, text=True)
        check_digit(np.array(printed.replace(",", " ").split(), float))

    return time_median(answer, 3)


def time_evaluation(target: str) -> list[float]:
    """Through `Server.evaluate`, and through the C++ call that it wraps."""
    with tempfile.TemporaryDirectory() as app:
        weft.compile(NETWORK, target=target).save(app)
        client = weft.Client(app)
        server = weft.Server(app, client.evaluation_keys())
    request = client.encrypt(np.loadtxt(DIGIT, delimiter=",").ravel())
    check_digit(client.decrypt(server.evaluate(request)))
    (ciphertexts,) = request._turns
    calls = (
        lambda: server.evaluate(request),
        lambda: server._evaluator.evaluate(ciphertexts),
    )
    rounds = [[time_median(call, 20) for call in calls] for _ in range(9)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def time_rows(target: str, batch: int) -> float:
    """One round trip of a logistic regression on `batch` rows."""
    table, labels = load_breast_cancer(return_X_y=True)
    estimator = make_pipeline(StandardScaler(), LogisticRegression())
    estimator.fit(table[:400], labels[:400])
    model = weft.compile(estimator, table[:400], target=target, batch=batch)
    rows = np.resize(table[400:], (batch, table.shape[1]))
    expected = estimator.predict_proba(rows)
    np.testing.assert_allclose(model.run(rows), expected, rtol=0, atol=2**-16)
    return time_median(lambda: model.run(rows), 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="auto", help="as for he-run")
    target = parser.parse_args().target

    def show(name: str, milliseconds: float) -> None:
        print(f"| {name} | {milliseconds:.4g} |", flush=True)

    print("| | Milliseconds |\n|---|---|")
    he_run = ["he-run", str(NETWORK), f"--input={DIGIT}", f"--target={target}"]
    show("First answer of `he-run`", time_first_answer(he_run))
    python = [sys.executable, "-c", FIRST_ANSWER, str(NETWORK), str(DIGIT), target]
    show("First answer in Python", time_first_answer(python))
    in_python, in_cpp = time_evaluation(target)
    show("`Server.evaluate`", in_python)
    show("`Evaluator::evaluate`, which it calls", in_cpp)
    for batch in (1, 10_000):
        show(f"`Model.run` on a batch of {batch:,}", time_rows(target, batch))


if __name__ == "__main__":
    main()
