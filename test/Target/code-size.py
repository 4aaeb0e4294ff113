# RUN: %python %s %S/../Driver/Inputs/squarings.py
"""Emitted code follows the distinct kernels, and not the program's length."""

import re
import subprocess
import sys


def pipe(text, *command):
    return subprocess.check_output(command, input=text, text=True)


def count_kernels(depth, emitter):
    """The kernels that the program runs, and those that the emitter prints."""
    program = pipe("", sys.executable, sys.argv[1], str(depth))
    options = "security=none log-n=10 dnum=2 word=32 chain=nested"
    planned = pipe(program, "he-opt", f"--he-pipeline={options}")
    source = pipe(planned, "he-translate", emitter)
    bodies = re.findall(r"struct Kernel\d+ \{(.*?)\n\};", source, re.DOTALL)
    assert len(set(bodies)) == len(bodies) > 0, source
    return planned.count("rns.kernel"), len(bodies)


for emitter in ("--emit-cuda", "--emit-avx512", "--emit-avx2", "--emit-portable"):
    short, long = count_kernels(8, emitter), count_kernels(32, emitter)
    assert long[0] > 3 * short[0] and long[1] <= 1.5 * short[1], (short, long)
