# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %every-kernel portable
"""Any target runs the plan of another, and gives the same bits.

plans.py FILE TARGET
"""

import sys
from pathlib import Path

import check_run
import harness

program = Path(sys.argv[1])
text = program.read_text()
inputs = list(check_run.draw_arguments(text).values())


def report(runs_on, *flags, **options):
    flags = [f"--target={runs_on}", *flags, harness.pipeline(log_n=13, **options)]
    count = text.count("// RESULT:")
    return harness.run(program, inputs, count, ["--security=none", *flags]).report


def plan(report):
    return [report[field] for field in ("word", "q", "p", "gadgets", "counts")]


SEED = "--test-seed=1"
DIGEST = "ciphertext_sha256"
for_gpu = report("reference", SEED, target="cuda")
for_cpu = report("reference", SEED)
assert plan(for_gpu) != plan(for_cpu)
assert plan(report("simulate", target="cuda")) == plan(for_gpu)
assert plan(report("simulate", SEED, target="cuda")) == plan(for_gpu)
assert plan(report("simulate", target="avx2")) == plan(for_cpu)

target = sys.argv[2]
own = report(target, SEED, target="cuda")
assert own["target"] == target and plan(own) == plan(for_gpu)
assert own[DIGEST] == for_gpu[DIGEST]

# With only a seed, a GPU has the parameters of avx2, but its own fusion and memory
# plan. So it gives the same bits from other code.
assert report(target, SEED)[DIGEST] == for_cpu[DIGEST]
assert report(target, SEED, target="avx2")[DIGEST] == for_cpu[DIGEST]
