# RUN: %python %s
"""The steps that --ckks-bsgs takes for each pattern of offsets."""

import re
import subprocess

CT = "!ckks.ct<1024>"


def written_out(offsets, sums=1, also_returned=False):
    """Sums of weighted rotations of %x, which share the rotations."""
    lines = [f"%r{i} = ckks.rotate %x by {k} : {CT}" for i, k in enumerate(offsets)]
    results = [f"%r{i}" for i in range(len(offsets))] if also_returned else []
    for s in range(sums):
        total = None
        for i in range(len(offsets)):
            lines.append(
                f"%w{s}_{i} = arith.constant dense<{s + i + 2}.0> : tensor<1024xf64>"
            )
            lines.append(
                f"%t{s}_{i} = ckks.mul_plain %r{i}, %w{s}_{i} : {CT}, tensor<1024xf64>"
            )
            if total:
                lines.append(f"%s{s}_{i} = ckks.add {total}, %t{s}_{i} : {CT}")
            total = f"%s{s}_{i}" if total else f"%t{s}_{i}"
        results.append(total)
    return function(lines, results)


def function(lines, results):
    types = ", ".join([CT] * len(results))
    body = "\n".join([*lines, f"return {', '.join(results)} : {types}"])
    return f"func.func @f(%x: {CT}) -> ({types}) {{\n{body}\n}}"


def steps(program, options=""):
    """The rotations of the argument, and those of other values."""
    text = subprocess.check_output(
        ["he-opt", f"--ckks-bsgs={options}"], input=program, text=True
    )
    rotated = re.findall(r"ckks.rotate (%\w+)", text)
    return rotated.count("%arg0"), len(rotated) - rotated.count("%arg0")


PATTERNS = {
    "dense": range(64),
    "band around zero": range(-32, 32),
    "stride of 8": range(0, 512, 8),
    "odd stride, off zero": range(5, 5 + 3 * 64, 3),
    "8 x 8 window": [32 * row + column for row in range(8) for column in range(8)],
}
for name, offsets in PATTERNS.items():
    program = written_out(list(offsets))
    babies, giants = steps(program)
    assert 0 < giants <= babies and babies + giants <= 24, (name, babies, giants)
    # Without hoisting the two kinds cost the same, and 8 x 8 is the best.
    assert sum(steps(program, "hoisted=false")) <= 16, name
    assert steps(program, "split=false") == (64, 0), name

# Two sums share their baby steps.
babies, giants = steps(written_out(range(1, 65), sums=2))
assert giants > 0 and babies + giants <= 40, (babies, giants)

# It must not fire where there is little to share, or the rotations stay anyway.
assert steps(written_out([1, 2, 3])) == (3, 0)
assert steps(written_out([1, 7, 30, 111, 402, 777])) == (6, 0)
assert steps(written_out(range(1, 65), also_returned=True)) == (64, 0)
assert steps(written_out(range(1, 10), sums=8)) == (9, 0)

# A rotate-and-sum goes to radix 4 only where its rotations will share a ModUp.
doublings = [
    f"%a = ckks.rotate %x by 1 : {CT}",
    f"%b = ckks.add %x, %a : {CT}",
    f"%c = ckks.rotate %b by 2 : {CT}",
    f"%d = ckks.add %b, %c : {CT}",
]
assert steps(function(doublings, ["%d"])) == (3, 0)
assert steps(function(doublings, ["%d"]), "hoisted=false") == (1, 1)
assert steps(function(doublings, ["%d", "%b"])) == (1, 1)
