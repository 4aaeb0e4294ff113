# RUN: %python %s tensor --count=%programs
# RUN: %python %s ckks --count=%programs
"""Runs seeded random programs encrypted, under random options, against numpy."""

import argparse
import sys
from dataclasses import dataclass

import harness
import numpy as np


@dataclass
class Value:
    name: str
    type: str
    array: np.ndarray
    depth: int = 0


class Program:
    """A function's text, and the value of each of its operations."""

    def __init__(self, rng):
        self.rng = rng
        self.lines = []
        self.values = []
        self.arguments = []
        self.inputs = []

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def pick_value(self):
        return self.pick(self.values[-3:] if self.rng.random() < 0.7 else self.values)

    def pick_like(self, x):
        return self.pick([y for y in self.values if y.type == x.type])

    def add_argument(self, kind, shape, marks, is_complex=False):
        low, high = self.pick([(-1, 1), (0, 1), (-4, 2), (10, 12), (-0.01, 0.02)])
        array = np.asarray(harness.draw(self.rng, shape, low, high, is_complex))
        name = f"%x{len(self.inputs)}"
        attributes = ", ".join([*marks, f"he.range = [{low:.2f}, {high:.2f}]"])
        self.arguments.append(f"{name}: {kind} {{{attributes}}}")
        self.inputs.append(array)
        self.values.append(Value(name, kind, array))

    def emit(self, text, kind, array, depth=0):
        name = f"%{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        return Value(name, kind, np.asarray(array), depth)

    def constant(self, shape, is_complex=False):
        array = np.asarray(harness.draw(self.rng, shape, -1, 1, is_complex))
        style = self.rng.random()
        if style < 0.35:
            array = np.full(shape, self.pick([0.0, 1.0, -1.0, 2.0, -0.3, 1e-7, 300.0]))
        elif style < 0.5:
            array = np.asarray(array * (self.rng.random(shape) < 0.3))
        elif style < 0.6:
            array = np.asarray(array * self.pick([1e-4, 100.0]))
        return self.emit(*harness.constant(array), array)

    def generate(self):
        """The source, and the results that it should give."""
        for _ in range(self.rng.integers(1, 14)):
            value = self.step(self.pick_value())
            # Deeper or larger values only make the ring, and the test, slow.
            if value.depth <= 4 and np.abs(value.array).max() < 1e6:
                self.values.append(value)
        results = [self.values[-1]]
        results += [self.pick_value() for _ in range(self.rng.integers(3))]
        types = ", ".join(x.type for x in results)
        lines = [
            f"func.func @main({', '.join(self.arguments)}) -> ({types}) {{",
            *self.lines,
            f"  return {', '.join(x.name for x in results)} : {types}",
            "}",
        ]
        return "\n".join(lines), [x.array for x in results]


ARITHMETIC = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
LENGTHS = [1, 2, 3, 5, 8, 13, 16, 31]


class TensorProgram(Program):
    def __init__(self, rng):
        super().__init__(rng)
        shape = (self.pick(LENGTHS),)
        for _ in range(rng.integers(1, 4)):
            self.add_argument(harness.tensor_type(shape), shape, ["secret.secret"])

    def operand(self, x):
        is_secret = self.rng.random() < 0.6
        return self.pick_like(x) if is_secret else self.constant(x.array.shape)

    def contract(self, op, a, x):
        shape = a.array.shape[:-1]
        secrets = [y for y in self.values if y.array.shape == shape]
        start = self.operand(self.pick(secrets)) if secrets else self.constant(shape)
        text = (
            f"linalg.{op} ins({a.name}, {x.name} : {a.type}, {x.type}) "
            f"outs({start.name} : {start.type}) -> {start.type}"
        )
        depth = max(a.depth + 1, x.depth + 1, start.depth)
        return self.emit(text, start.type, a.array @ x.array + start.array, depth)

    def step(self, x):
        op = self.pick([*ARITHMETIC, *ARITHMETIC, "neg", "dot", "matvec", "matvec"])
        if op in ARITHMETIC:
            a, b = [x, self.operand(x)][:: self.pick([1, -1])]
            text = f"arith.{op}f {a.name}, {b.name} : {x.type}"
            depth = max(a.depth, b.depth) + (op == "mul")
            return self.emit(text, x.type, ARITHMETIC[op](a.array, b.array), depth)
        if op == "neg" or x.array.ndim == 0:
            text = f"arith.negf {x.name} : {x.type}"
            return self.emit(text, x.type, -x.array, x.depth)
        if op == "dot":
            return self.contract(op, self.operand(x), x)
        return self.contract(op, self.constant((self.pick(LENGTHS), len(x.array))), x)


class CKKSProgram(Program):
    def __init__(self, rng):
        super().__init__(rng)
        slots = self.pick([1, 2, 8, 16, 64])
        self.is_complex = rng.random() < 0.4
        marks = ["he.complex"] if self.is_complex else []
        for _ in range(rng.integers(1, 4)):
            self.add_argument(f"!ckks.ct<{slots}>", (slots,), marks, self.is_complex)

    def apply(self, op, x, array, rest="", types="", depth=0):
        kind = f"!ckks.ct<{len(array)}>"
        text = f"ckks.{op} {x.name}{rest} : {x.type}{types} -> {kind}"
        return self.emit(text, kind, array, x.depth + depth)

    def arithmetic(self, op, x):
        is_plain = self.rng.random() < 0.4
        shape = x.array.shape
        y = self.constant(shape, self.is_complex) if is_plain else self.pick_like(x)
        depth = max(y.depth - x.depth, 0) + (op == "mul")
        array = ARITHMETIC[op](x.array, y.array)
        name = op + "_plain" * is_plain
        return self.apply(name, x, array, f", {y.name}", f", {y.type}", depth)

    def step(self, x):
        slots = len(x.array)
        unary = ["negate", "conjugate", "relinearize", "rescale", "drop_level"]
        moves = ["rotate", "rotate", "rotate", "resize", "sum", "linear_transform"]
        op = self.pick([*ARITHMETIC] * 4 + unary + moves)
        offsets = self.rng.integers(-2 * slots, 2 * slots, self.pick([1, 3, 9]))
        match op:
            case "negate":
                return self.apply(op, x, -x.array)
            case "conjugate":
                return self.apply(op, x, x.array.conj())
            case "relinearize" | "rescale" | "drop_level":
                return self.apply(op, x, x.array, depth=op != "relinearize")
            case "rotate":
                array = harness.rotate(x.array, offsets[0])
                return self.apply(op, x, array, f" by {offsets[0]}")
            case "resize":
                return self.apply(op, x, np.tile(x.array, 2))
            case "sum":
                array = harness.segments(x.array, max(slots // self.pick([2, 8]), 1))
                return self.apply(op, x, array)
            case "linear_transform":
                d = self.constant((len(offsets), slots), self.is_complex)
                array = harness.transform(x.array, d.array, offsets)
                rest = f", {d.name} at {offsets.tolist()}"
                return self.apply(op, x, array, rest, f", {d.type}", depth=1)
        return self.arithmetic(op, x)


def choose_flags(program):
    options = {
        "word": program.pick([32, 64]),
        "chain": program.pick(["auto", "nested", "sliding"]),
    }
    for name in ("fuse", "hoist", "bsgs", "batch"):
        options[name] = program.pick(["true"] * 4 + ["false"])
    flags = [f"--precision={program.pick([8, 16, 16, 24])}"]
    if program.rng.random() < 0.8:
        options["log_n"] = program.pick([10, 11])
        flags += ["--security=none", "--test-seed=1"]
    return [*flags, harness.pipeline(**options)]


def main():
    kinds = {"tensor": TensorProgram, "ckks": CKKSProgram}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1)
    options = parser.parse_args()

    failed = []
    for seed in range(options.first, options.first + options.count):
        program = kinds[options.kind](np.random.default_rng(seed))
        text, expected = program.generate()
        flags = choose_flags(program)
        try:
            harness.check(text, program.inputs, expected, flags)
        except AssertionError as error:
            print(f"// Seed {seed}, with {flags}:\n{text}\n{error}\n", flush=True)
            failed.append(seed)
    if failed:
        sys.exit(f"failed seeds: {failed}")


if __name__ == "__main__":
    main()
