#!/usr/bin/env python3
"""Times Weft on the standard sets, and prints it beside other libraries."""

import argparse
import statistics
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

import heax
import operations
import sets
from cases import CASES, classify, infer, multiply_big, train
from chart import format_threads
from harness import (
    Failure,
    Measurement,
    add_run_flags,
    attempt,
    build_all,
    count_threads,
    find_target,
    make_parser,
    positive,
    print_heading,
    print_row,
    write_json,
)
from peers import Peer, find_python, time_peer
from probe import TARGETS, Probes
from sorting import time_argmax, time_sort

Record = dict[str, Any]
# It takes its model and images by path, and is left out without them.
RESNET = "resnet20/inference"


@dataclass(frozen=True)
class Row:
    run: Callable[[argparse.Namespace, int], Measurement]
    # A library that is timed in the same run, for CPU targets.
    cpu_peer: str | None = None
    # A figure from elsewhere, which is stated and not measured here.
    gpu_peer: Peer | None = None
    # Whether it is printed as a rate, and whether a GPU's link is measured beside it.
    is_rate: bool = False
    is_streamed: bool = False


def cheddar(ms: float, gpu_bytes: float | None = None) -> Peer:
    return Peer("Cheddar", ms, is_stated=True, gpu_bytes=gpu_bytes)


ROWS = {
    "G/multiply": Row(CASES["G/multiply"].run, gpu_peer=cheddar(0.472)),
    "G/rotate": Row(CASES["G/rotate"].run, gpu_peer=cheddar(0.445)),
    "G/bootstrap": Row(CASES["G/bootstrap"].run, gpu_peer=cheddar(23.6, 7.4e9)),
    "helr/iteration": Row(
        train, gpu_peer=Peer("Cheddar (H100 PCIe)", 40.7, is_stated=True)
    ),
    "helr/tensors": Row(partial(train, tensors=True)),
    "mlp/inference": Row(infer),
    RESNET: Row(classify, gpu_peer=Peer("Perseus (RTX PRO 6000)", 321, is_stated=True)),
    "argmax/1000": Row(time_argmax),
    "sort/128": Row(time_sort),
    "C/multiply": Row(CASES["C/multiply"].run, cpu_peer="SEAL"),
    "S/multiply": Row(CASES["S/multiply"].run, cpu_peer="OpenFHE"),
    "bigint/multiply": Row(
        multiply_big, gpu_peer=Peer("Fan et al. (A100)", 9.9, is_stated=True)
    ),
}
for each in heax.SETS:
    fpga = Peer("HEAX", 1000 / each.stated_rate, is_stated=True)
    ROWS[f"{each.preset}/resident"] = Row(each.run, gpu_peer=fpga, is_rate=True)
    ROWS[f"{each.preset}/host"] = Row(
        partial(each.run, stream=True), is_rate=True, is_streamed=True
    )
for fused in operations.SETS:
    for operation, ms in zip(operations.OPERATIONS, fused.stated_ms, strict=True):
        ROWS[f"{fused.name}/{operation}"] = Row(
            partial(fused.run, operation),
            gpu_peer=Peer("Jung et al. (V100)", ms, is_stated=True),
        )
# For CPU targets. It has a ceiling in place of a peer, and decrypts nothing.
NTT = "ntt"


def get_cpu_peer(flags: argparse.Namespace, row: Row) -> str | None:
    """The library to time beside this row, which is installed if it must be."""
    if flags.target == "cuda" or not flags.peers or not row.cpu_peer:
        return None
    return row.cpu_peer if find_python(row.cpu_peer) else None


def measure_row(flags: argparse.Namespace, name: str) -> Record:
    """Weft and its peer take turns, so that a slow spell of the host hits both."""
    row = ROWS[name]
    library = get_cpu_peer(flags, row)
    runs, rivals, links = [], [], []
    for _ in range(flags.rounds):
        runs.append(row.run(flags, flags.repeat))
        if library:
            rivals.append(time_peer(library, flags.repeat))
        if row.is_streamed and flags.target == "cuda":
            links.append(heax.measure_link(runs[-1].report))
    peer = row.gpu_peer if flags.target == "cuda" else None
    if rivals:
        ms = statistics.median(rival.ms for rival in rivals)
        peer = replace(rivals[0], ms=ms)
    return {
        "name": name,
        "target": flags.target,
        "ms": statistics.median(run.milliseconds for run in runs),
        "bits": min(run.bits for run in runs),
        "threads": None if flags.target == "cuda" else count_threads(),
        "gpu_bytes": runs[-1].report.get("gpu_bytes"),
        "parameters": sets.get_parameters(runs[-1].report),
        "classifier": runs[-1].figures or None,
        "peer": peer and asdict(peer),
        "link": min(links, key=lambda link: link["ms"], default=None),
        "rounds_ms": [run.milliseconds for run in runs],
        "peer_rounds_ms": [rival.ms for rival in rivals],
    }


def measure_ntt(flags: argparse.Namespace, probes: Probes) -> Record:
    times = probes.time_transforms(flags.rounds)
    return {"name": NTT, "target": flags.target, "threads": 1, **asdict(times)}


def format_time(ms: float, threads: int | None) -> str:
    return f"{ms:.4g} ms{format_threads(threads)}"


def print_ntt(record: Record) -> None:
    ceiling = f"Butterflies alone {format_time(record['butterflies'] / 1000, 1)}"
    for direction in ("forward", "inverse"):
        ratio = f"{record[direction] / record['butterflies']:.2f}x the ceiling's time"
        own = format_time(record[direction] / 1000, 1)
        print_row(f"{NTT}/{direction}", own, "exact", ceiling, ratio)


def print_record(flags: argparse.Namespace, record: Record) -> None:
    name, peer = record["name"], record["peer"]
    own = format_time(record["ms"], record["threads"])
    cells = [name, own, f"{record['bits']:.1f} bits"]
    if ROWS[name].is_rate:
        own = heax.format_rate(record["ms"]) + format_threads(record["threads"])
        print_row(name, own, cells[-1], *heax.compare(record))
        return
    if not peer:
        library = flags.peers and flags.target != "cuda" and ROWS[name].cpu_peer
        print_row(*cells, f"{library} does not install here" if library else "", "")
        return
    note = ", stated" if peer["is_stated"] else f", {peer['bits']:.1f} bits"
    rival = f"{peer['name']} {format_time(peer['ms'], peer['threads'])}{note}"
    print_row(*cells, rival, f"{peer['ms'] / record['ms']:.2f}x")
    if peer["gpu_bytes"] and record["gpu_bytes"]:
        own = f"{record['gpu_bytes'] / 1e9:.2f} GB"
        rival = f"{peer['name']} {peer['gpu_bytes'] / 1e9:g} GB{note}"
        print_row(f"{name}, GPU memory", own, "", rival, "")


def print_classifier(record: Record) -> None:
    name, figures = record["name"], record["classifier"]
    agreed = f"{figures['agreed']} of {figures['images']}"
    print_row(f"{name}, clear class", agreed, f"{figures['refused']} refused", "", "")
    for what, size in (
        ("keys", figures["key_bytes"]),
        ("GPU memory", record["gpu_bytes"]),
    ):
        if size:
            print_row(f"{name}, {what}", f"{size / 1e9:.2f} GB", "", "", "")


def save(flags: argparse.Namespace, records: list[Record]) -> None:
    fields = ("name", "target", "ms", "bits")
    rows = [record for record in records if record["name"] != NTT]
    write_json(flags.json, [{field: row[field] for field in fields} for row in rows])
    write_json(flags.data, records)


def match_rows(pattern: str) -> list[str]:
    known = [*ROWS, NTT]
    if names := [name for name in known if fnmatchcase(name, pattern)]:
        return names
    raise argparse.ArgumentTypeError(f"'{pattern}' is none of {', '.join(known)}")


def parse_flags() -> argparse.Namespace:
    parser = make_parser(__doc__)
    add_run_flags(
        parser, rounds="turns of Weft and its peer to take the median of", target="auto"
    )
    parser.add_argument(
        "--only", nargs="+", type=match_rows, help="these rows, as names or as 'G/*'"
    )
    parser.add_argument("--instances", type=positive, help="for the heax rows")
    parser.add_argument(
        "--resnet", type=Path, help=f"for {RESNET}: the model, or its compiled app"
    )
    parser.add_argument("--resnet-data", type=Path, help="its images, as an .npz")
    parser.add_argument("--resnet-scores", type=Path, help="its clear scores")
    parser.add_argument(
        "--resnet-images", type=positive, default=1, help="how many to classify"
    )
    parser.add_argument(
        "--no-peers", dest="peers", action="store_false", help="run no other library"
    )
    parser.add_argument("--json", type=Path, help="write Weft's own rows to this file")
    parser.add_argument(
        "--data", type=Path, help="write every figure to this file, for chart.py"
    )
    return parser.parse_args()


def main() -> None:
    flags = parse_flags()
    records: list[Record] = []
    # What an earlier run left must not pass for this one's.
    save(flags, records)
    count_threads()
    flags.target = find_target(flags)
    if flags.target not in TARGETS:
        raise Failure(f"the target {flags.target} runs no kernels")
    only = dict.fromkeys(name for names in flags.only or [] for name in names)
    rows = [name for name in ROWS if name != RESNET or flags.resnet]
    names = list(only) or [*rows, *[NTT] * (flags.target != "cuda")]
    if NTT in names and flags.target == "cuda":
        raise Failure("the ntt row is for CPU targets; ceilings.py has the GPU's")

    probes = Probes(flags.target)
    builds = {name: partial(ROWS[name].run, flags, 1) for name in names if name != NTT}
    probe_builds = [probes.ceilings.build, probes.ntt.build] * (NTT in names)
    build_all(flags, [*builds.values(), *probe_builds])

    print_heading(f"`{flags.target}`", "Weft", "Worst slot", "Peer", "Speed-up")
    for name in names:
        with attempt(name):
            if name == NTT:
                records.append(measure_ntt(flags, probes))
                print_ntt(records[-1])
            else:
                records.append(measure_row(flags, name))
                print_record(flags, records[-1])
                if name == RESNET:
                    print_classifier(records[-1])
        save(flags, records)
    sys.exit(len(records) != len(names))


if __name__ == "__main__":
    main()
