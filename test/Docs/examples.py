# RUN: rm -rf %t && mkdir %t && %python %s %t
"""The examples of README.md and docs/programs.md do what those pages say."""

import re
import sys
from pathlib import Path

import harness
import numpy as np
import pages

X = np.linspace(0, 1, 8)
# The inputs and results of each function that the pages define.
CASES = {
    "norm": ([np.array([-10.0, 0.5, 3.0])], [np.array(109.25)]),
    "smooth": ([X], [(X + harness.rotate(X, 1)) / 2]),
}

folder = Path(sys.argv[1])
readme = pages.read_blocks("README.md")
programs = {
    match[1]: block.text
    for block in readme + pages.read_blocks("docs/programs.md")
    if (match := re.search(r"func\.func @(\w+)", block.text))
}
assert programs.keys() == CASES.keys(), f"CASES must cover {list(programs)}"
for name, text in programs.items():
    (folder / f"{name}.mlir").write_text(text)
    harness.check(text, *CASES[name])

# The README's commands print the number that ends their last comment.
(script,) = (block.text for block in readme if "he-run norm.mlir" in block.text)
printed = float(pages.run(script, folder))
np.testing.assert_allclose(printed, float(script.split()[-1]), rtol=2.0**-16)

# The form with levels, which docs/programs.md says how to print, also runs.
prose = (pages.ROOT / "docs/programs.md").read_text()
(command,) = re.findall(r"`(he-opt [^`]*--ckks-manage-levels)`", prose)
managed = pages.run(f"{command} smooth.mlir", folder)
assert "ckks.plan" in managed and "level = " in managed, managed
harness.check(managed, *CASES["smooth"])
