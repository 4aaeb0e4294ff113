"""Runs programs through Weft's tools, and checks every result that it times."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from programs import Program, negation

ROOT = Path(__file__).resolve().parent.parent

# The least that any program here is compiled for.
MIN_BITS = 12


class Failure(SystemExit):
    """A measurement that must not be used. Unless caught, it ends the script."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"error: {reason}")
        self.reason = reason


@dataclass(frozen=True)
class Measurement:
    milliseconds: float
    bits: float
    launches: int
    report: dict[str, Any]
    # If profiled, an event for each launch.
    trace: list[dict[str, Any]] = field(default_factory=list)
    # Of a classifier: how many images got the clear class, and the sizes of its files.
    figures: dict[str, Any] = field(default_factory=dict)


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--bin", type=Path, default=ROOT / "build/bin", help="the folder with the tools"
    )
    return parser


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def add_run_flags(
    parser: argparse.ArgumentParser,
    rounds: str = "runs to take the best of",
    target: str | None = None,
) -> None:
    """Without a default `target`, the user must name one."""
    parser.add_argument(
        "--target", default=target, required=not target, help="as for he-run"
    )
    parser.add_argument(
        "--repeat", type=positive, default=20, help="evaluations to take the median of"
    )
    parser.add_argument("--rounds", type=positive, default=1, help=rounds)
    parser.add_argument(
        "--jobs",
        type=positive,
        default=1,
        help="first build this many programs at a time",
    )


def count_threads() -> int:
    """Those that a CPU target uses."""
    text = os.environ.get("OMP_NUM_THREADS")
    try:
        return positive(text) if text else len(os.sched_getaffinity(0))
    except ValueError:
        raise Failure(
            f"OMP_NUM_THREADS must be a number from 1, not '{text}'"
        ) from None


def call(
    command: Sequence[str | Path], text: str | None = None, **settings: str
) -> str:
    """Gives what a command prints. `settings` join its environment."""
    try:
        result = subprocess.run(
            command,
            input=text,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            check=False,
        )
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from None
    if status := result.returncode:
        raise Failure(
            f"{command[0]} failed with status {status}:\n{result.stderr[:2000]}"
        )
    return result.stdout


@contextmanager
def attempt(name: str) -> Iterator[None]:
    """Reports a failure and goes on, so that it costs no other measurement."""
    try:
        yield
    except Failure as failure:
        print(f"error: {name}: {failure.reason}", file=sys.stderr, flush=True)


def build_all(
    flags: argparse.Namespace, builds: Sequence[Callable[[], object]]
) -> None:
    """With --jobs, fills the caches before anything is timed."""

    def build(one: Callable[[], object]) -> None:
        # The run that is timed will fail too, and report it.
        with suppress(Failure):
            one()

    if flags.jobs > 1:
        with ThreadPoolExecutor(flags.jobs) as pool:
            list(pool.map(build, builds))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")


def write_json(path: Path | None, data: object) -> None:
    try:
        if path:
            path.write_text(json.dumps(data, indent=2) + "\n")
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}") from None


def measure(
    flags: argparse.Namespace,
    program: Program,
    options: str,
    repeat: int,
    profile: bool = False,
    stream: bool = False,
    least_bits: float = MIN_BITS,
) -> Measurement:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "program.mlir").write_text(program.text)
        command = [
            flags.bin / "he-run",
            folder / "program.mlir",
            f"--target={flags.target}",
        ]
        for index, values in enumerate(program.inputs):
            np.save(folder / f"{index}.npy", values)
            command.append(f"--input={folder}/{index}.npy")
        command += [f"--pipeline-options={options}", f"--repeat={repeat}", "--check"]
        command += [f"--profile={folder}/trace.json"] * profile + ["--stream"] * stream
        call([*command, f"--output={folder}/out.npy", f"--report={folder}/report.json"])
        report = json.loads((folder / "report.json").read_text())
        trace = json.loads((folder / "trace.json").read_text()) if profile else {}
    if not report["precision_bits"] >= least_bits:
        raise Failure(
            f"{program.name} with '{options}' kept {report['precision_bits']:.1f} bits"
        )
    return Measurement(
        report["eval_ms"],
        report["precision_bits"],
        report["counts"]["launches"],
        report,
        trace.get("traceEvents", []),
    )


def find_target(flags: argparse.Namespace) -> str:
    """For `auto`, what he-run takes for the fastest here."""
    if flags.target != "auto":
        return str(flags.target)
    return str(measure(flags, negation(), "", 1).report["target"])


def measure_all(
    flags: argparse.Namespace, runs: list[tuple[Program, str]], profile: bool = False
) -> list[Measurement]:
    """Times each program with its pipeline options, one at a time."""
    build_all(flags, [partial(measure, flags, *run, 1) for run in runs])
    # Rounds are far apart, so that a slow spell of a shared machine spoils only one.
    rounds = [
        [measure(flags, *run, flags.repeat, profile) for run in runs]
        for _ in range(flags.rounds)
    ]
    return [
        min(tries, key=lambda run: run.milliseconds)
        for tries in zip(*rounds, strict=True)
    ]
