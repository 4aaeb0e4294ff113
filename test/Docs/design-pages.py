# RUN: rm -rf %t && mkdir %t && %python %s %t
"""The design pages show what their commands print, and what their files hold.

An `mlir` block is a file, which a comment on its first line names. A `console`
block has commands after `$ `, each followed by an excerpt of its output. A block
of other code is an excerpt of the file that the line before it links to. Pictures
are `text`.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pages

# The walk-through is first, since the others read the files that it makes.
PAGES = [
    "walkthrough",
    "architecture",
    "packing",
    "layers",
    "approximation",
    "guard",
    "order",
    "baby-giant-steps",
    "levels",
    "bootstrapping",
    "key-switching",
    "kernels",
    "cost-model",
    "op-interfaces",
    "bigint",
    "testing",
    "rationale/ckks",
    "rationale/rns",
]


def shows(excerpt, text):
    """Whether `excerpt` is consecutive lines of `text`, apart from indentation.

    `...` stands for any text within a line, or by itself for any lines.
    """
    pattern = "".join(
        r"(?:.*\n)*?"
        if line == "..."
        else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in map(str.strip, excerpt.splitlines())
    )
    lines = "".join(line.strip() + "\n" for line in text.splitlines())
    return re.search(f"^{pattern}", lines, re.MULTILINE) is not None


assert shows("a ... c\n...\nf\n", "x\n  a b c\nd\ne\nf\n")
for wrong in ("a\nc\n", "c\n...\na\n", "b\n"):
    assert not shows(wrong, "a\nbb\nc\n")


def check_session(page, session, folder):
    before, *steps = re.split(r"^\$ ", session, flags=re.MULTILINE)
    assert not before, f"{page} has output without a command:\n{before}"
    for step in steps:
        command, excerpt = step.split("\n", 1)
        must_fail = "! " if "error:" in excerpt else ""
        printed = pages.run(f"exec 2>&1; {must_fail}{command}", folder)
        if re.fullmatch(r"[\d.,-]+\n", excerpt):
            # A decrypted result has noise.
            numbers = (np.loadtxt([text], delimiter=",") for text in (printed, excerpt))
            np.testing.assert_allclose(*numbers, rtol=2.0**-16, err_msg=command)
            continue
        assert shows(excerpt, printed), (
            f"{page}: {command}\nprinted\n{printed}\nwhich lacks\n{excerpt}"
        )


folder = Path(sys.argv[1])
for name in PAGES:
    page = f"docs/{name}.md"
    for block in pages.read_blocks(page):
        if block.language == "mlir":
            file = re.match(r"// (\S+\.mlir)\n", block.text)
            assert file, f"{page} has a program without a name:\n{block.text}"
            (folder / file[1]).write_text(block.text)
        elif block.language == "console":
            check_session(page, block.text, folder)
        elif block.language != "text":
            link = re.search(r"\]\(([^)]+)\):$", block.lead_in)
            assert link, f"{page} has a block that nothing tests:\n{block.text}"
            source = (pages.ROOT / page).parent / link[1]
            assert shows(block.text, source.read_text()), (
                f"{page}: {link[1]} lacks\n{block.text}"
            )
