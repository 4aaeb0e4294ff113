# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""A program that is checked on a sample of its slots still shows one wrong slot."""

import subprocess
from pathlib import Path

CT, PLAIN = "!ckks.ct<65536>", "tensor<65536xf64>"


def write(length):
    """A sum of 40 rotations, whose last term covers `length` slots."""
    lines = [f"func.func @f(%s0: {CT} {{he.range = [1.0, 2.0]}}) -> {CT} {{"]
    for k in range(1, 41):
        count = length if k == 40 else 60000
        tiles = f"<65536, strides [1], starts [0], counts [{count}], values [0.5]>"
        lines += [
            f"%w{k} = ckks.tiles {tiles} : {PLAIN}",
            f"%r{k} = ckks.rotate %s0 by {k} : {CT}",
            f"%p{k} = ckks.mul_plain %r{k}, %w{k} : {CT}, {PLAIN}",
            f"%s{k} = ckks.add %s{k - 1}, %p{k} : {CT}",
        ]
    return "\n".join([*lines, f"return %s40 : {CT}", "}"])


def check(program):
    command = ["he-opt", "--he-self-check=source=source.mlir", "-o", "/dev/null"]
    return subprocess.run(command, input=program, capture_output=True, text=True)


Path("source.mlir").write_text(write(60000))
assert check(write(60000)).returncode == 0
assert "element 59999 of result 0" in check(write(59999)).stderr
