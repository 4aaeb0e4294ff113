"""The programs that are timed beside peers, each with the checks on its run."""

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import bootstrap
import programs
import sets
from harness import ROOT, Failure, Measurement, call, measure

TRAINING_STEPS = 30
AGREEMENT = 0.99


@dataclass(frozen=True)
class Case:
    program: Callable[[], programs.Program]
    parameters: sets.ParameterSet
    # A little below what the worst slot keeps, so that no speed is bought with it.
    least_bits: float
    options: str = ""
    # The key switches, or in a set that bootstraps the bootstraps.
    count: int = 1

    def run(
        self, flags: argparse.Namespace, repeat: int, profile: bool = False
    ) -> Measurement:
        """Fails unless the result is right and the set is matched."""
        program = self.program()
        if self.parameters.bootstraps:
            repeat = limit_repeat(flags, repeat)
        run = measure(flags, program, self.options, repeat, profile)
        sets.check_match(run.report, self.parameters)
        counted = "bootstraps" if self.parameters.bootstraps else "key_switches"
        if (count := run.report["counts"][counted]) != self.count:
            raise Failure(f"there are {count} {counted}, not {self.count}")
        if self.parameters.bootstraps:
            run = replace(run, bits=bootstrap.get_absolute_bits(program, run))
        if run.bits < self.least_bits:
            raise Failure(f"it kept {run.bits:.1f} bits, fewer than {self.least_bits}")
        return run


CASES = {
    "G/multiply": Case(programs.multiply, sets.G, 22),
    "G/rotate": Case(programs.rotate, sets.G, 21),
    "G/bootstrap": Case(
        lambda: bootstrap.bootstrap("G", 16),
        sets.G_BOOTSTRAP,
        bootstrap.SET_G_BITS,
        bootstrap.SET_G,
    ),
    "C/multiply": Case(
        lambda: programs.product_at("C", 14, 8, 388, 0),
        sets.C,
        30,
        "security=none dnum=4",
    ),
    "S/multiply": Case(lambda: programs.product_at("S", 16, 25, 1210, 128), sets.S, 34),
}


def multiply_big(flags: argparse.Namespace, repeat: int) -> Measurement:
    """A plan fixes its word. arithmetics.py compares the two."""
    word = 32 if flags.target == "cuda" else 64
    program = partial(programs.big_product, sets.BIGINT.log_n, sets.BIGINT.log_q, word)
    return Case(program, sets.BIGINT, 27, "security=none").run(flags, repeat)


def limit_repeat(flags: argparse.Namespace, repeat: int) -> int:
    """On a CPU, an evaluation that bootstraps takes seconds."""
    return repeat if flags.target == "cuda" else min(repeat, 3)


def infer(flags: argparse.Namespace, repeat: int) -> Measurement:
    """With the parameters that Weft chooses by default."""
    return measure(flags, programs.perceptron(), "", repeat)


def run_example(
    flags: argparse.Namespace, repeat: int, script: str, *arguments: str | Path
) -> dict[str, Any]:
    """Gives the figures that the example writes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "figures.json")
        call(
            [
                sys.executable,
                ROOT / "examples" / script,
                *arguments,
                f"--he-run={flags.bin / 'he-run'}",
                f"--target={flags.target}",
                f"--repeat={limit_repeat(flags, repeat)}",
                f"--json={path}",
            ]
        )
        return dict(json.loads(path.read_text()))


def train(flags: argparse.Namespace, repeat: int, tensors: bool = False) -> Measurement:
    """One step. The script fails unless the weights are those of clear training."""
    options = [f"--steps={TRAINING_STEPS}", "--check", *["--tensors"] * tensors]
    figures = run_example(flags, repeat, "05_logistic_regression/train.py", *options)
    report = figures["report"]
    sets.check_match(report, sets.TRAINING)
    # he-run measures the unrounded error, but against the largest weight.
    unit = max(1, *map(abs, figures["weights"]))
    bits = report["precision_bits"] - math.log2(unit)
    return Measurement(figures["step_ms"], bits, report["counts"]["launches"], report)


def classify(flags: argparse.Namespace, repeat: int) -> Measurement:
    """One image. The script fails unless the classes are the clear model's."""
    if not (flags.resnet and flags.resnet_data and flags.resnet_scores):
        raise Failure("this row needs --resnet, --resnet-data and --resnet-scores")
    figures = run_example(
        flags,
        repeat,
        "08_resnet/classify.py",
        flags.resnet,
        f"--data={flags.resnet_data}",
        f"--scores={flags.resnet_scores}",
        f"--images={flags.resnet_images}",
        f"--agreement={AGREEMENT}",
    )
    report = figures.pop("report")
    return Measurement(
        report["eval_ms"],
        -math.log2(figures["largest_error"]),
        report["counts"]["launches"],
        report,
        figures=figures,
    )
