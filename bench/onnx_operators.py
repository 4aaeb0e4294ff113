#!/usr/bin/env python3
"""Runs ONNX's backend tests of single operators through `simulate`, and counts them.

Fails if a result is wrong, or if Weft crashes. A refusal is no failure.
"""

import argparse
import importlib
import multiprocessing
import re
import sys
from collections import Counter, defaultdict
from multiprocessing.connection import Connection
from typing import Literal, NamedTuple, get_args

import onnx_cases
import weft
from onnx_cases import Case

Status = Literal["right", "refused", "WRONG", "crashed", "too slow"]


class Verdict(NamedTuple):
    status: Status
    message: str = ""


def judge(case: Case, pipe: Connection) -> None:
    try:
        difference = onnx_cases.find_difference(case)
        pipe.send(Verdict("WRONG", difference) if difference else Verdict("right"))
    except weft.Error as error:
        pipe.send(Verdict("refused", " ".join(str(error).split())))
    except Exception as error:
        pipe.send(Verdict("crashed", repr(error)))


def judge_apart(case: Case, seconds: float) -> Verdict:
    """Gives the case a process of its own, which may crash or hang."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    worker = context.Process(target=judge, args=(case, sender))
    worker.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(seconds) else Verdict("too slow")
    except EOFError:
        worker.join()
        return Verdict("crashed", f"exit code {worker.exitcode}")
    finally:
        worker.kill()
        worker.join()


def get_cause(refusal: str) -> str:
    """A refusal without its layers and numbers, so that like ones are equal."""
    cause = re.sub(r"^.*?'\w+ \d+'\S* ", "", refusal)
    return re.sub(r"-?\b\d[\d.]*(e[-+]?\d+)?", "#", cause).partition(";")[0][:100]


def summarize(verdicts: list[tuple[Case, Verdict]], causes: int) -> None:
    statuses = get_args(Status)
    print(f"| First input | Cases | {' | '.join(statuses)} |")
    print("|---" * (len(statuses) + 2) + "|")
    for name, is_floating in ("float16, 32 or 64", True), ("other", False):
        counts = Counter(v.status for c, v in verdicts if c.is_floating == is_floating)
        cells = " | ".join(str(counts[status]) for status in statuses)
        print(f"| {name} | {counts.total()} | {cells} |")

    refused = defaultdict(list)
    for case, verdict in verdicts:
        if case.is_floating and verdict.status == "refused":
            refused[get_cause(verdict.message)].append(case.name)
    print("\n| Refusal of floats | Cases | Example |\n|---|---|---|")
    for cause in sorted(refused, key=lambda cause: -len(refused[cause]))[:causes]:
        print(f"| {cause} | {len(refused[cause])} | {refused[cause][0]} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="of the cases' names")
    parser.add_argument("--seconds", type=float, default=60, help="for each case")
    parser.add_argument("--causes", type=int, default=20, help="how many to list")
    flags = parser.parse_args()

    # Each worker inherits the importer, which takes longer to load than most cases.
    importlib.import_module("weft.importers.onnx")
    verdicts = []
    for case in onnx_cases.collect():
        if re.search(flags.pattern, case.name):
            verdict = judge_apart(case, flags.seconds)
            verdicts.append((case, verdict))
            print(case.name, *filter(None, verdict), sep=": ", flush=True)
    print()
    summarize(verdicts, flags.causes)
    sys.exit(any(verdict.status in ("WRONG", "crashed") for _, verdict in verdicts))


if __name__ == "__main__":
    main()
