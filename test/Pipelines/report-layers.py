# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s
"""--he-report has a row for each layer, and the rows add up to the program."""

import re
import subprocess
from collections import namedtuple
from pathlib import Path

import numpy as np
from networks import Network

random = np.random.default_rng(1)
network = Network(random, random.uniform(-1, 1, (1, 2, 4, 4)))
y = network.input
for channels, stride in (2, 1), (4, 2), (4, 1):
    y = network.silu(network.convolve(y, channels, stride=stride))
source = network.write(y)
Path("network.mlir").write_text(source)


def report(packing):
    options = f"secret=0 security=none log-n=11 precision=6 levels=6 packing={packing}"
    command = ["he-opt", "network.mlir", f"--he-report={options}", "-o", "/dev/null"]
    return subprocess.check_output(command, text=True)


text = report("layers")
print(text)
ROW = r"^// +(\d*) +([a-z_,]+) +([\dx]*) +(?:(\d+)-(\d+))?"
ROW += r" +([\d.]+) +(\d+) +([\d.]+) *(.*)$"
Row = namedtuple("Row", "line kind shape highest lowest ms bootstraps theirs layout")
rows = [Row(*row) for row in re.findall(ROW, text.split("their ms")[1], re.MULTILINE)]
by_line = {source.splitlines()[int(row.line) - 1]: row for row in rows if row.line}
convolutions = [row for line, row in by_line.items() if '"reduction"' in line]
assert len(convolutions) == 3 and all("contract" in row.kind for row in convolutions)
maps = [row for row in rows if "map" in row.kind]
assert [row.shape for row in maps] == ["2x4x4", "4x2x2", "4x2x2"], maps
for row in convolutions + maps:
    assert row.layout.startswith("#packed.layout<") and float(row.ms) > 0, row
# A polynomial takes several levels.
assert all(int(row.highest) > int(row.lowest) + 1 for row in maps), maps

bootstraps = int(re.search(r"bootstraps +(\d+) in the", text)[1])
assert sum(int(row.bootstraps) for row in rows) == bootstraps > 0
assert all((float(row.theirs) > 0) == (row.bootstraps != "0") for row in rows)
total = float(re.search(r"predicted +([\d.]+) ms on", text)[1])
each = sum(float(row.ms) + float(row.theirs) for row in rows)
assert abs(each - total) <= 0.001 * len(rows)

assert "their ms" not in report("elements")
