"""Runs levels.mlir with each dnum from 1 to the number of primes."""

import itertools
import re
import subprocess
import sys
from pathlib import Path

import harness
import numpy as np

program = Path(sys.argv[1])
x = np.random.default_rng(0).uniform(0.9, 1.1, 16)
expected = [np.roll(x, -10) ** 8]


def get_primes(basis):
    runs = re.findall(r"(\d+):(\d+)", basis)
    return frozenset(i for begin, end in runs for i in range(int(begin), int(end)))


def slides(word, chain, precision):
    """Whether a rescale both drops and adds primes. Every level must switch keys."""
    options = f"word={word} chain={chain} precision={precision} security=none log-n=10"
    passes = [f"--ckks-select-params={options}", "--ckks-manage-levels"]
    command = ["he-opt", program, *passes, "--convert-ckks-to-rns"]
    text = subprocess.check_output(command, text=True)
    rescales = [
        (get_primes(old), get_primes(new))
        for old, new in re.findall(r"rns.rescale .* : (.*) -> (.*)", text)
    ]
    levels = {level for pair in rescales for level in pair}
    assert set(map(get_primes, re.findall(r"rns.digits<(.*?)>", text))) == levels
    return any(old - new and new - old for old, new in rescales)


def check_every_dnum(word, chain, precision):
    flags = ["--security=none", f"--precision={precision}"]
    for dnum in itertools.count(1):
        print(word, chain, precision, dnum, flush=True)
        options = harness.pipeline(word=word, chain=chain, dnum=dnum, log_n=10)
        report = harness.check(program, [x], expected, [*flags, options]).report
        assert report["dnum"] == dnum, report
        if dnum == len(report["q"]):
            return


for word in (32, 64):
    # For some scales, the levels of a sliding chain happen to be nested.
    precision = next(bits for bits in range(16, 40) if slides(word, "sliding", bits))
    assert not slides(word, "nested", precision)
    check_every_dnum(word, "sliding", precision)
    check_every_dnum(word, "nested", precision)
