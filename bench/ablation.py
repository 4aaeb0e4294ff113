#!/usr/bin/env python3
"""Times three operations at set G, adding one optimization at a time."""

import programs
from harness import add_run_flags, make_parser, measure_all

STEPS = {
    "Baseline": "fuse=false hoist=false batch=false",
    "+ fusion": "hoist=false batch=false",
    "+ hoisting": "batch=false",
    "+ batching": "",
}


def main() -> None:
    parser = make_parser(__doc__)
    add_run_flags(parser)
    flags = parser.parse_args()

    cases = [programs.multiply(), programs.rotate(), programs.transform()]
    runs = [(case, f"dnum=4 {options}") for options in STEPS.values() for case in cases]
    results = measure_all(flags, runs)

    print(f"| `{flags.target}` | " + " | ".join(case.name for case in cases) + " |")
    print("|---" * (len(cases) + 1) + "|")
    for row, step in enumerate(STEPS):
        cells = [
            f"{result.milliseconds:.4g} ms,"
            f" {baseline.milliseconds / result.milliseconds:.2f}x ({result.launches})"
            for baseline, result in zip(
                results[: len(cases)], results[row * len(cases) :], strict=False
            )
        ]
        print(f"| {step} | " + " | ".join(cells) + " |")
    print("\nLaunches are in brackets.", end=" ")
    bits = min(result.bits for result in results)
    print(f"The worst slot of any run kept {bits:.1f} bits.")


if __name__ == "__main__":
    main()
