#!/usr/bin/env python3
"""Times he-opt on 2,000 and 20,000 operations, and counts their kernels."""

import math
import resource

import programs
from harness import call, make_parser


def rotation_chain(operations: int) -> str:
    """A sum of rotations, each of the one before: all work is key switching."""
    ct = "!ckks.ct<1024>"
    body = []
    total = "%r0"
    for i in range(1, operations // 2 + 1):
        body.append(f"%r{i} = ckks.rotate %r{i - 1} by 1 : {ct}")
        body.append(f"%sum{i} = ckks.add {total}, %r{i} : {ct}")
        total = f"%sum{i}"
    return programs.function([f"%r0: {ct} {{{programs.RANGE}}}"], body, total, ct)


def child_seconds() -> float:
    """Processor time, which other work on the machine disturbs least."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    flags = make_parser(__doc__).parse_args()
    print("| Program | Operations | `he-opt --he-pipeline` | Distinct kernels |")
    print("|---|---|---|---|")
    for name in ("random", "rotation chain"):
        for operations in (2_000, 20_000):
            if name == "random":
                text = programs.random_ckks(operations).text
            else:
                text = rotation_chain(operations)
            seconds = math.inf
            for _ in range(3):
                start = child_seconds()
                lowered = call([flags.bin / "he-opt", "--he-pipeline"], text)
                seconds = min(seconds, child_seconds() - start)
            source = call([flags.bin / "he-translate", "--emit-portable"], lowered)
            kernels = source.count("struct Kernel")
            print(f"| {name} | {operations:,} | {seconds:.2f} s | {kernels} |")


if __name__ == "__main__":
    main()
