"""Tries every entry of the catalogue, and writes docs/operators.md from the results."""

from pathlib import Path

import catalogue
import torch
import trials
import weft

PAGE = Path(__file__).resolve().parents[2] / "docs" / "operators.md"

INTRODUCTION = f"""\
# PyTorch's operators

These modules and functions compile with [`weft.compile`](python.md), and a test compares each one's simulation with PyTorch on
rows that calibration has not seen. Floats are right to {trials.PRECISION} [bits](programs.md#precision), and integers exactly. Other
operators work too if they become [operations that Weft supports](programs.md).

Each is compiled for one row, from {trials.SAMPLES} uniform samples, with `target="cuda"`. Inputs are secret unless they are marked public.
The ring has the degree N, and times are [predicted](cost-model.md) for an H100. A small input leaves most slots empty, so a
[batch](python.md#batches) costs far less for each row. A last softmax or sigmoid would run on the client, so a product with a matrix follows each here.

`python python/tests/operator_page.py` writes this page from `python/tests/catalogue.py`.
"""  # noqa: E501
COSTS = ["log N", "Key switches", "Bootstraps", "ms"]


def describe_input(each):
    shape = "x".join(map(str, each.shape)) or "1"
    kind = {
        torch.float32: f"in [{each.low}, {each.high}]",
        torch.int64: f"whole in [{each.low}, {each.high}]",
        torch.bool: "true or false",
    }[each.dtype]
    return f"{'public ' * each.is_public}{shape} {kind}"


def describe(entry):
    """The first two cells of the entry's row."""
    inputs = "; ".join(map(describe_input, entry.inputs))
    return [f"`{entry.name}`", inputs]


def measure(entry):
    model = trials.compile_entry(entry)
    trials.compare(entry, model)
    report = model.report
    time = f"{report.milliseconds:.2f}"
    return [report.log_n, report.key_switches, report.bootstraps, time]


def find_way_out(entry):
    try:
        trials.compile_entry(entry)
    except weft.Error as error:
        advice = str(error).rpartition("; ")[2]
        return [f"{advice[0].upper()}{advice[1:]}."]
    raise AssertionError(f"{entry.name} is not refused")


def format_section(title, entries, columns, fill):
    """A table whose further `columns` come from `fill(entry)`."""
    header = ["Operator", "Inputs of a row", *columns]
    rows = [header, *(describe(entry) + fill(entry) for entry in entries)]
    lines = [f"| {' | '.join(map(str, row))} |" for row in rows]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join([f"## {title}", "", *lines, ""])


def main():
    sections = [
        format_section(title, entries, COSTS, measure)
        for title, entries in catalogue.GROUPS.items()
    ]
    refused = format_section("Refused", catalogue.REFUSED, ["Way out"], find_way_out)
    PAGE.write_text("\n".join([INTRODUCTION, *sections, refused]))


if __name__ == "__main__":
    main()
