#!/usr/bin/env python3
"""Times Weft on the standard sets, and prints it beside other libraries."""

import argparse
import json
import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bootstrap
import programs
from harness import call, make_parser, measure
from peers import time_peer

# Milliseconds, and the worst slot's bits.
Result = tuple[float, float]


def time_program(
    program: Callable[[], programs.Program], options: str = ""
) -> Callable[[argparse.Namespace], Result]:
    def run(flags: argparse.Namespace) -> Result:
        result = measure(flags, program(), options, flags.repeat)
        return result.milliseconds, result.bits

    return run


def time_bootstrap(flags: argparse.Namespace) -> Result:
    program = bootstrap.bootstrap("G", 16)
    result = measure(flags, program, bootstrap.SET_G, get_long_repeat(flags))
    return result.milliseconds, bootstrap.check_set_g(program, result)


def time_training(flags: argparse.Namespace) -> Result:
    """The script fails unless the weights are those of training in the clear."""
    script = (
        Path(__file__).resolve().parent.parent / "examples/logistic_regression/train.py"
    )
    command = [sys.executable, str(script), f"--he-run={flags.bin / 'he-run'}"]
    text = call(
        [*command, f"--target={flags.target}", f"--repeat={get_long_repeat(flags)}"]
    )
    found = re.search(r"time +(\S+) ms a step.*at most (\S+) from", text, re.DOTALL)
    if not found:
        sys.exit(f"cannot read the output of {script}:\n{text}")
    return float(found[1]), -math.log2(float(found[2]))


def get_long_repeat(flags: argparse.Namespace) -> int:
    """On a CPU, one evaluation takes seconds."""
    return int(flags.repeat if flags.target == "cuda" else min(flags.repeat, 2))


@dataclass(frozen=True)
class Row:
    measure: Callable[[argparse.Namespace], Result]
    # A library that is timed in the same run, for CPU targets.
    cpu_peer: str | None = None
    # Cheddar's milliseconds on an H100, which are stated and not measured here.
    gpu_peer: float | None = None


ROWS = {
    "G/multiply": Row(time_program(programs.multiply), gpu_peer=0.472),
    "G/rotate": Row(time_program(programs.rotate), gpu_peer=0.445),
    "G/bootstrap": Row(time_bootstrap, gpu_peer=23.6),
    "helr/iteration": Row(time_training, gpu_peer=40.7),
    # Set C is the 2018 standard's limit, 8 bits over today's.
    "C/multiply": Row(
        time_program(
            lambda: programs.product_at("C", 14, 8, 388, 0), "security=none dnum=8"
        ),
        cpu_peer="SEAL",
    ),
    "S/multiply": Row(
        time_program(lambda: programs.product_at("S", 16, 25, 1210, 128)),
        cpu_peer="OpenFHE",
    ),
}


def describe_peer(row: Row, flags: argparse.Namespace, own: float) -> str:
    """The cells for the peer and the speed-up."""
    if flags.target == "cuda" and row.gpu_peer:
        return f"Cheddar {row.gpu_peer} ms, stated | {row.gpu_peer / own:.2f}x"
    if flags.target == "cuda" or not row.cpu_peer:
        return " | "
    time = time_peer(row.cpu_peer, flags.repeat)
    if time is None:
        return f"{row.cpu_peer} does not install here | "
    return f"{row.cpu_peer} {time:.4g} ms | {time / own:.2f}x"


def find_target(flags: argparse.Namespace) -> str:
    """What he-run takes for the fastest here."""
    flags.target = "auto"
    return str(measure(flags, programs.mnist(), "", 1).report["target"])


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--target", help="as for he-run; by default, the fastest here")
    parser.add_argument(
        "--repeat", type=int, default=20, help="evaluations to take the median of"
    )
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--json", type=Path, help="write Weft's own rows to this file")
    flags = parser.parse_args()
    if flags.target in (None, "auto"):
        flags.target = find_target(flags)

    print(
        f"| `{flags.target}` | Weft | Worst slot | Peer | Speed-up |\n"
        + "|---" * 5
        + "|"
    )
    rows = []
    for name in flags.only:
        ms, bits = ROWS[name].measure(flags)
        peer = describe_peer(ROWS[name], flags, ms)
        print(f"| {name} | {ms:.4g} ms | {bits:.1f} bits | {peer} |", flush=True)
        rows.append({"name": name, "target": flags.target, "ms": ms, "bits": bits})
        if flags.json:
            flags.json.write_text(json.dumps(rows, indent=2) + "\n")


if __name__ == "__main__":
    main()
