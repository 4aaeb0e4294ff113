# RUN: %python %s --count=%programs
"""Seeded random ckks programs, with each optimization on and off.

All agree with `simulate` and with numpy. Fusion and batching change no bit.
"""

import argparse

import harness
import numpy as np
from random_programs import CKKSProgram


class RotatingProgram(CKKSProgram):
    """Also writes out what BSGS and hoisting look for."""

    def rotate(self, x, offset):
        return self.apply("rotate", x, harness.rotate(x.array, offset), f" by {offset}")

    def weigh(self, x):
        d = self.constant(x.array.shape, self.is_complex)
        rest, types = f", {d.name}", f", {d.type}"
        return self.apply("mul_plain", x, x.array * d.array, rest, types, depth=1)

    def combine(self, op, x, y):
        array = x.array + y.array if op == "add" else x.array - y.array
        depth = max(y.depth - x.depth, 0)
        return self.apply(op, x, array, f", {y.name}", f", {y.type}", depth)

    def written_sum(self, rotations):
        total = self.pick_like(rotations[0])
        for term in rotations:
            if self.rng.random() < 0.8:
                term = self.weigh(term)
            if self.rng.random() < 0.2:
                term = self.rotate(term, self.pick([1, -5]))
            total = self.combine(self.pick(["add", "add", "sub"]), total, term)
        return total

    def step(self, x):
        style = self.rng.random()
        if style < 0.25:
            first, stride = self.pick([0, -6, 3]), self.pick([1, 1, 2, 3])
            count = self.pick([3, 9, 20])
            rotations = [self.rotate(x, first + stride * i) for i in range(count)]
            if self.rng.random() < 0.3:
                self.values += [self.written_sum(rotations[1:]), rotations[-1]]
            return self.written_sum(rotations)
        if style < 0.35:
            for offset in self.pick([(1, 2, 4), (8, -3), (2, 2, 1, 7)]):
                x = self.combine("add", x, self.rotate(x, offset))
            return x
        return super().step(x)


def check(seed):
    program = RotatingProgram(np.random.default_rng(seed))
    text, expected = program.generate()
    fixed = {"log_n": 10, "word": program.pick([32, 64])}

    def run(*flags, **options):
        flags = ["--security=none", "--test-seed=1", *flags]
        flags.append(harness.pipeline(**fixed, **options))
        return harness.check(text, program.inputs, expected, flags)

    simulated = run("--target=simulate").results
    runs = {name: run(**{name: "false"}) for name in ("fuse", "batch", "hoist", "bsgs")}
    runs["all"] = run()
    for name, done in runs.items():
        for got, wanted in zip(done.results, simulated, strict=True):
            unit = max(1, np.abs(wanted).max())
            assert np.abs(got - wanted).max() <= 2.0**-16 * unit, name
    digests = {
        runs[name].report["ciphertext_sha256"] for name in ("all", "fuse", "batch")
    }
    assert len(digests) == 1, "the bits differ"
    return runs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20)
    options = parser.parse_args()

    # Each optimization must also have had something to do.
    idle = {
        "fuse": "launches",
        "batch": "launches",
        "hoist": "mod_ups",
        "bsgs": "key_switches",
    }
    for seed in range(options.first, options.first + options.count):
        print("seed", seed, flush=True)
        counts = {name: done.report["counts"] for name, done in check(seed).items()}
        idle = {
            name: count
            for name, count in idle.items()
            if counts["all"][count] >= counts[name][count]
        }
    assert not idle, idle


if __name__ == "__main__":
    main()
