"""Runs programs through Weft's tools, and checks every result that it times."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from programs import Program

# The least that any program here is compiled for.
MIN_BITS = 12


@dataclass(frozen=True)
class Measurement:
    milliseconds: float
    bits: float
    launches: int
    report: dict[str, Any]


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    default = Path(__file__).resolve().parent.parent / "build" / "bin"
    parser.add_argument(
        "--bin", type=Path, default=default, help="the folder with the tools"
    )
    return parser


def add_run_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", required=True, help="as for he-run")
    parser.add_argument(
        "--repeat", type=int, default=20, help="evaluations to take the median of"
    )
    parser.add_argument(
        "--rounds", type=int, default=1, help="runs to take the best of"
    )
    parser.add_argument(
        "--jobs", type=int, default=1, help="first build this many programs at a time"
    )


def call(command: Sequence[str | Path], text: str | None = None) -> str:
    result = subprocess.run(
        command, input=text, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stderr[:2000]}")
    return result.stdout


def measure(
    flags: argparse.Namespace, program: Program, options: str, repeat: int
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
        call([*command, f"--output={folder}/out.npy", f"--report={folder}/report.json"])
        report = json.loads((folder / "report.json").read_text())
    if not report["precision_bits"] >= MIN_BITS:
        sys.exit(
            f"{program.name} with '{options}' kept {report['precision_bits']:.1f} bits"
        )
    return Measurement(
        report["eval_ms"],
        report["precision_bits"],
        report["counts"]["launches"],
        report,
    )


def measure_all(
    flags: argparse.Namespace, runs: list[tuple[Program, str]]
) -> list[Measurement]:
    """Times each program with its pipeline options, one at a time."""
    if flags.jobs > 1:
        with ThreadPoolExecutor(flags.jobs) as pool:
            list(pool.map(lambda run: measure(flags, run[0], run[1], 1), runs))
    # Rounds are far apart, so that a slow spell of a shared machine spoils only one.
    rounds = [
        [measure(flags, program, options, flags.repeat) for program, options in runs]
        for _ in range(flags.rounds)
    ]
    return [
        min(tries, key=lambda run: run.milliseconds)
        for tries in zip(*rounds, strict=True)
    ]
