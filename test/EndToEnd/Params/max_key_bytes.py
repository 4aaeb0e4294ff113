# RUN: %python %s
"""max-key-bytes bounds the keys, first by dnum and then by composing rotations."""

import re
import subprocess

import harness
import numpy as np

rng = np.random.default_rng(0)
x, diagonals = rng.uniform(-1, 1, 64), rng.uniform(-1, 1, (40, 64))
offsets = list(range(-8, 32))
text, kind = harness.constant(diagonals)
PROGRAM = f"""
func.func @main(%x: !ckks.ct<64> {{he.range = [-1.0, 1.0]}}) -> !ckks.ct<8> {{
  %d = {text}
  %0 = ckks.linear_transform %x, %d at {offsets} : !ckks.ct<64>, {kind}
  %1 = ckks.mul %0, %0 : !ckks.ct<64>
  %2 = ckks.sum %1 : !ckks.ct<64> -> !ckks.ct<8>
  %3 = ckks.rotate %2 by 3 : !ckks.ct<8>
  return %3 : !ckks.ct<8>
}}"""
squares = harness.transform(x, diagonals, offsets) ** 2
EXPECTED = [harness.rotate(harness.segments(squares, 8), 3)]


def report(bound):
    command = ["he-opt", f"--he-report=max-key-bytes={bound}"]
    return subprocess.run(command, input=PROGRAM, capture_output=True, text=True)


def get_keys(bound):
    keys, size = re.search(r"(\d+) keys, (\d+) bytes", report(bound).stdout).groups()
    return int(keys), int(size)


keys, size = get_keys(0)
assert get_keys(size) == (keys, size)
for bound in (size - 1, size // 2, size // 5):
    fewer, smaller = get_keys(bound)
    assert smaller <= bound, (smaller, bound)
    flags = [harness.pipeline(max_key_bytes=bound)]
    done = harness.check(PROGRAM, [x], EXPECTED, flags)
assert fewer < keys / 2, (fewer, keys)

refused = report(1000)
assert refused.returncode == 1
assert "error: max-key-bytes=1000 is too small" in refused.stderr, refused.stderr
