# RUN: %python %s --first=1000 --count=5
"""Runs seeded random programs with loops and bootstraps, against numpy."""

import argparse
import sys

import harness
import numpy as np
from circuit import (
    Circuit,
    Input,
    bootstrap,
    loop,
    pick,
    polynomial,
    repeat,
    rotate,
    segments,
)


class Generator:
    """Draws steps, which are functions of the live values, the inputs and the
    loops' counters. A step keeps values within [-1, 1] and amplifies errors
    little, so that no program may be refused."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.slots = self.choose([1, 2, 4, 4, 16, 64, 512])
        self.is_complex = self.rng.random() < 0.25
        self.live = int(self.rng.integers(1, 5))

    def choose(self, choices):
        return choices[self.rng.integers(len(choices))]

    def plain(self, bound):
        return harness.draw(self.rng, self.slots, -bound, bound)

    def operand(self):
        k, style = self.rng.integers(self.live), self.rng.random()
        if style < 0.75:
            return lambda v, x, i: v[k]
        if style < 0.87:
            return lambda v, x, i: x[k]
        return lambda v, x, i: pick(i[0], x) if i else x[k]

    def operation(self):
        """A function of two operands and a counter, and its depth."""
        w, c = self.plain(1), self.plain(0.5)
        table = [self.plain(1) for _ in range(self.choose([2, 3, 7]))]
        offset = self.rng.integers(-self.slots, self.slots + 1)
        half = 0.25 if self.is_complex else 0.5
        fewer = max(self.slots // 4, 1)
        series = self.rng.uniform(-1, 1, 4) / [4, 4, 16, 32]
        far = self.choose([1e-3, 0.07, 3.0, 500.0])

        def narrow(a, b):
            return repeat(a * b * (half / 4) * a * half, self.slots) + c

        choices = [
            (lambda a, b, i: a * b * half + c, 1),
            (lambda a, b, i: (a * b - rotate(a, offset) * a) * (half / 2) + 0.5, 1),
            (lambda a, b, i: (a * b * half + b * 0.5) * 0.75 + 0.25, 1),
            (lambda a, b, i: (a + b) * 0.45 + 0.1, 0),
            (lambda a, b, i: (a - rotate(b, offset)) * 0.25 + c, 0),
            (lambda a, b, i: a * (w / 2) + c, 1),
            (lambda a, b, i: a * (pick(i[-1], table) if i else w) * 0.5 + c, 1),
            (lambda a, b, i: (a * far * w) * (b * (half / far)) + c, 2),
            (lambda a, b, i: narrow(segments(a, fewer) * 0.25, segments(b, fewer)), 2),
            (lambda a, b, i: rotate(a, offset), 0),
            (lambda a, b, i: -a.conj(), 0),
            (lambda a, b, i: a, 0),
            (lambda a, b, i: repeat(segments(a, fewer), self.slots) * 0.125 + c, 0),
        ]
        if self.rng.random() < 0.2:
            choices.append((lambda a, b, i: bootstrap(a), 8))
        if not self.is_complex:
            choices.append((lambda a, b, i: polynomial(a, series), 2))
        return self.choose(choices)

    def assignment(self):
        (operation, depth), a, b = self.operation(), self.operand(), self.operand()
        k = self.rng.integers(self.live)

        def step(v, x, i):
            return [*v[:k], operation(a(v, x, i), b(v, x, i), i), *v[k + 1 :]]

        return step, depth

    def permutation(self):
        order = self.rng.permutation(self.live)
        return lambda v, x, i: [v[k] for k in order], 0

    def loop(self, nesting):
        body, depth = self.block(nesting + 1)
        trips = self.choose([1, 2, 5, 9] if nesting else [3, 7, 12, 20, 33])

        captures = self.rng.random() < 0.5

        def step(v, x, i):
            # The body reads and picks either the inputs or values of any depth.
            outer, counters = (v, []) if captures else (x, i)
            after = loop(trips, lambda j, *u: body(list(u), outer, [*counters, j]), *v)
            return after if self.live > 1 else [after]

        return step, trips * depth

    def block(self, nesting=0):
        """A run of steps, and a bound on its depth."""
        steps = []
        for _ in range(self.rng.integers(2, 6 if nesting else 10)):
            style = self.rng.random()
            if style < [0.25, 0.08, 0][nesting]:
                steps.append(self.loop(nesting))
            else:
                steps.append(self.permutation() if style > 0.9 else self.assignment())

        def run(v, x, i):
            for step, _ in steps:
                v = step(v, x, i)
            return v

        return run, sum(depth for _, depth in steps)


def check(seed, flags):
    generator = Generator(seed)
    block, depth = generator.block()
    while not 4 <= depth <= 80:
        block, depth = generator.block()
    inputs = [Input(generator.slots, is_complex=generator.is_complex)] * generator.live
    # Precision is relative to a result's range, which must not shrink to zero.
    circuit = Circuit(lambda *x: [v + 1 for v in block(list(x), list(x), [])], *inputs)
    options = {
        "levels": generator.choose([1, 2, 3, 3, 4, 6]),
        "word": generator.choose([32, 64, 64]),
        "bootstrap": generator.choose(["slim", "standard", "auto"]),
    }
    precision = f"--precision={generator.choose([8, 16, 16, 20])}"
    try:
        count = circuit.check(precision, *flags, **options)["counts"]["bootstraps"]
        # Refreshing every live value, and a temporary, whenever levels run out.
        naive = (generator.live + 1) * -(-depth // max(options["levels"] - 1, 1))
        print(f"// Seed {seed}: {count} bootstraps of at most {naive}", flush=True)
        assert count <= naive, f"{count} bootstraps, where {naive} are enough"
    except AssertionError as error:
        print(f"// Seed {seed}, with {precision} {options}:\n{circuit.text}\n{error}\n")
        return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1)
    options, flags = parser.parse_known_args()
    seeds = range(options.first, options.first + options.count)
    if failed := [seed for seed in seeds if not check(seed, flags)]:
        sys.exit(f"failed seeds: {failed}")


if __name__ == "__main__":
    main()
