# RUN: %python %s
"""What the optimizations leave of a multiplication, a transform and a long program."""

import re
import subprocess
from collections import defaultdict

import harness
import numpy as np

CT = "!ckks.ct<64>"
OPTIONS = "target=cuda security=none log-n=12 word=32 precision=30"


def compile_lines(lines, options=""):
    body = "\n".join(lines).replace("!ct", CT)
    port = f"{CT} {{he.range = [-1.0, 1.0]}}"
    text = (
        f"func.func @f(%x: {port}, %y: {port}) -> {CT} {{\n{body}\nreturn %z : {CT}\n}}"
    )
    command = [
        "he-opt",
        f"--he-pipeline={OPTIONS} {options}",
        "--mlir-print-local-scope",
    ]
    return subprocess.check_output(command, input=text, text=True)


def get_launches(planned):
    launches = defaultdict(list)
    for number, body in re.findall(
        r"launch = (\d+).*?\n(.*?)rns.yield", planned, re.DOTALL
    ):
        launches[number].append(body)
    return list(launches.values())


def count_codes(planned):
    source = subprocess.check_output(
        ["he-translate", "--emit-cuda"], input=planned, text=True
    )
    return source.count("struct Kernel")


multiply = ["%p = ckks.mul %x, %y : !ct", "%z = ckks.rescale %p : !ct"]
for dnum in (1, 2, 3):
    launches = get_launches(compile_lines(multiply, f"dnum={dnum}"))
    assert len(launches) <= 12, len(launches)
    # The tensor product goes into the iNTT, and one division does both jobs.
    assert any("rns.mul" in k and "rns.intt" in k for ks in launches for k in ks)
    assert sum("rns.intt" in k for ks in launches for k in ks) == 3

text, kind = harness.constant(np.random.default_rng(0).uniform(-1, 1, (64, 64)))
transform = [
    f"%d = {text}",
    f"%z = ckks.linear_transform %x, %d at {list(range(64))} : !ct, {kind}",
]
launches = get_launches(compile_lines(transform, "dnum=2"))
terms = [[k.count("), (") + 1 for k in ks if "rns.dot" in k] for ks in launches]
# A launch for the baby steps' key products, one for all plaintext products, and
# the giant steps' key products.
babies, products, *giants = [counts for counts in terms if counts]
assert len(babies) >= 7 and set(babies) == {2}, terms
assert sum(products) in (64, 128), terms
assert sum(map(len, giants)) <= len(babies), terms

# However varied a program is, its kernels stay few enough to build.
rng = np.random.default_rng(0)
names = ["%x", "%y"]
lines = []
for i in range(600):
    a, b = rng.choice(names[-3:]), rng.choice(["%x", "%y"])
    step = rng.choice([f"add {a}, {b}", f"sub {b}, {a}", f"negate {a}"])
    step = f"rotate {a} by 1" if rng.random() < 0.2 else step
    lines += [f"%v{i} = ckks.{step} : !ct"]
    names = [f"%v{i}"]
lines.append(f"%z = ckks.negate {names[-1]} : !ct")
planned = compile_lines(lines)
assert count_codes(planned) == 48, count_codes(planned)
