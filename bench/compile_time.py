#!/usr/bin/env python3
"""Times he-opt on 2,000 and 20,000 random operations, and counts their kernels."""

import math
import time

import programs
from harness import call, make_parser


def main() -> None:
    flags = make_parser(__doc__).parse_args()
    print("| Operations | `he-opt --he-pipeline` | Distinct kernels |\n|---|---|---|")
    for operations in (2_000, 20_000):
        text = programs.random_ckks(operations).text
        seconds = math.inf
        for _ in range(3):
            start = time.perf_counter()
            lowered = call([flags.bin / "he-opt", "--he-pipeline"], text)
            seconds = min(seconds, time.perf_counter() - start)
        source = call([flags.bin / "he-translate", "--emit-portable"], lowered)
        print(f"| {operations:,} | {seconds:.2f} s | {source.count('struct Kernel')} |")


if __name__ == "__main__":
    main()
