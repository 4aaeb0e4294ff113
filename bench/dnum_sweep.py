#!/usr/bin/env python3
"""Times programs at each dnum, beside the cost model's prediction and choice."""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import programs
from harness import add_run_flags, call, make_parser, measure_all
from plot import Point, draw_sweeps
from programs import Program

CASES = {
    case.__name__: case
    for case in (
        programs.mnist,
        programs.multiply,
        programs.polynomial,
        programs.dot,
        programs.network,
    )
}


def fix_levels(flags: argparse.Namespace, program: Program) -> Program:
    """Gives the program its plan, so that only dnum differs between runs."""
    tidy = ["--cse", "--canonicalize", "--cse"]
    passes = ["--he-prepare", "--convert-tensor-to-ckks", *tidy]
    passes += [f"--ckks-bsgs=target={flags.target}", *tidy]
    passes += [f"--ckks-select-params=target={flags.target}", "--ckks-manage-levels"]
    return replace(program, text=call([flags.bin / "he-opt", *passes], program.text))


def predict(flags: argparse.Namespace, program: Program) -> list[Point]:
    """The choice, and the least dnum for each number of special primes."""
    report = call(
        [flags.bin / "he-opt", f"--he-report=target={flags.target}"], program.text
    )
    points: list[Point] = []
    seen: set[str] = set()
    for mark, dnum, special, milliseconds in re.findall(
        r"^// ([* ]) +(\d+) +(\d+) +[\d.]+ MB +([\d.]+)$", report, re.MULTILINE
    ):
        if mark == "*" or special not in seen:
            points.append(Point(int(dnum), float(milliseconds), is_chosen=mark == "*"))
        seen.add(special)
    return points


def main() -> None:
    parser = make_parser(__doc__)
    add_run_flags(parser)
    parser.add_argument("--plot", type=Path, help="write the sweeps to this SVG file")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    flags = parser.parse_args()

    cases = [fix_levels(flags, CASES[name]()) for name in flags.only]
    sweeps = {case.name: predict(flags, case) for case in cases}
    runs = [
        (case, f"dnum={point.dnum}") for case in cases for point in sweeps[case.name]
    ]
    results = iter(measure_all(flags, runs))

    print(f"| `{flags.target}` | ms, by dnum | Chosen | Predicted ms | Over the best |")
    print("|---|---|---|---|---|")
    for name, points in sweeps.items():
        for point in points:
            point.measured = next(results).milliseconds
        chosen = next(point for point in points if point.is_chosen)
        excess = chosen.measured / min(point.measured for point in points) - 1
        times = ", ".join(f"{point.dnum}: {point.measured:.3g}" for point in points)
        print(
            f"| {name} | {times} | {chosen.dnum}",
            f"| {chosen.predicted:.3g} | {excess:.1%} |",
        )
    if flags.plot:
        flags.plot.write_text(draw_sweeps(flags.target, sweeps))


if __name__ == "__main__":
    main()
