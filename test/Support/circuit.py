"""Programs as Python functions, which give both ckks IR and numpy's results.

    def program(x, y):
        return loop(100, lambda i, v: rotate(v * y, 1) * 0.5 + x, x)

    Circuit(program, Input(8), Input(8, -2, 2)).check(levels=3)

The function is called once with `Secret`s, which write IR, and once with arrays.
"""

import re
import subprocess
import sys
from dataclasses import dataclass

import harness
import numpy as np


@dataclass
class Input:
    slots: int
    low: float = -1
    high: float = 1
    is_complex: bool = False
    array: np.ndarray | None = None

    def draw(self, rng):
        if self.array is not None:
            return self.array
        return harness.draw(rng, self.slots, self.low, self.high, self.is_complex)


class Writer:
    def __init__(self):
        self.constants = []
        self.lines = []
        self.names = 0

    def fresh(self):
        self.names += 1
        return f"%v{self.names}"

    def emit(self, text, lines=None):
        name = self.fresh()
        (self.lines if lines is None else lines).append(f"  {name} = {text}")
        return name

    def index(self, value):
        return self.emit(f"arith.constant {value} : index", self.constants)

    def plain(self, value, slots):
        if isinstance(value, Symbol):
            return value
        array = np.array(np.broadcast_to(value * 1.0, slots))
        text, kind = harness.constant(array)
        return Symbol(self, self.emit(text, self.constants), kind)


class Symbol:
    # Makes numpy defer to the reflected operators.
    __array_ufunc__ = None

    def __init__(self, writer, name, kind):
        self.writer, self.name, self.type = writer, name, kind


class Secret(Symbol):
    def __init__(self, writer, name, slots):
        super().__init__(writer, name, f"!ckks.ct<{slots}>")
        self.slots = slots

    def apply(self, op, rest="", types="", slots=None):
        slots = slots or self.slots
        text = f"ckks.{op} {self.name}{rest} : {self.type}{types} -> !ckks.ct<{slots}>"
        return Secret(self.writer, self.writer.emit(text), slots)

    def combine(self, op, other):
        if not isinstance(other, Secret):
            op, other = op + "_plain", self.writer.plain(other, self.slots)
        return self.apply(op, f", {other.name}", f", {other.type}")

    def __add__(self, other):
        return self.combine("add", other)

    def __sub__(self, other):
        return self.combine("sub", other)

    def __mul__(self, other):
        return self.combine("mul", other)

    def __neg__(self):
        return self.apply("negate")

    def conj(self):
        return self.apply("conjugate")

    __radd__, __rmul__ = __add__, __mul__


def rotate(x, offset):
    if isinstance(x, Secret):
        return x.apply("rotate", f" by {offset}")
    return harness.rotate(x, offset)


def segments(x, slots):
    if isinstance(x, Secret):
        return x.apply("sum", slots=slots)
    return harness.segments(x, slots)


def repeat(x, slots):
    if isinstance(x, Secret):
        return x.apply("resize", slots=slots)
    return np.resize(x, slots)


def bootstrap(x):
    return x.apply("bootstrap") if isinstance(x, Secret) else x


def floats(values):
    return f"[{', '.join(f'{value:.17e}' for value in values)}]"


def polynomial(x, coefficients, interval=(-1, 1)):
    if isinstance(x, Secret):
        rest = f" chebyshev {floats(coefficients)} on {floats(interval)}"
        return x.apply("polynomial", rest)
    return np.polynomial.Chebyshev(coefficients, interval)(x)


def pick(i, choices):
    if not isinstance(i, Symbol):
        return choices[i % len(choices)]
    first = choices[0]
    if not isinstance(first, Secret):
        choices = [i.writer.plain(choice, len(first)) for choice in choices]
    names, kind = ", ".join(choice.name for choice in choices), choices[0].type
    name = i.writer.emit(f"ckks.pick {i.name} from {names} : {kind}")
    if isinstance(first, Secret):
        return Secret(i.writer, name, first.slots)
    return Symbol(i.writer, name, kind)


def to_list(values):
    return list(values) if isinstance(values, list | tuple) else [values]


def write_loop(trips, body, inits):
    writer = inits[0].writer
    counter, result = Symbol(writer, writer.fresh(), "index"), writer.fresh()
    carried = [Secret(writer, writer.fresh(), x.slots) for x in inits]
    pairs = (f"{a.name} = {b.name}" for a, b in zip(carried, inits, strict=True))
    types = ", ".join(x.type for x in inits)
    writer.lines.append(
        f"  {result}:{len(inits)} = scf.for {counter.name} = {writer.index(0)} "
        f"to {writer.index(trips)} step {writer.index(1)} "
        f"iter_args({', '.join(pairs)}) -> ({types}) {{"
    )
    yielded = ", ".join(x.name for x in to_list(body(counter, *carried)))
    writer.lines += [f"  scf.yield {yielded} : {types}", "  }"]
    return [Secret(writer, f"{result}#{i}", x.slots) for i, x in enumerate(inits)]


def loop(trips, body, *values):
    """Replaces `values` with `body(i, *values)`, `trips` times."""
    if isinstance(values[0], Secret):
        values = write_loop(trips, body, values)
    else:
        for i in range(trips):
            values = to_list(body(i, *values))
    return values if len(values) > 1 else values[0]


def pipe(text, *command):
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, f"status {done.returncode}: {done.stderr}"
    return done.stdout


def spell(options):
    return harness.pipeline(**options).partition("=")[2]


SMALL = {"security": "none", "log_n": 10}


class Circuit:
    """The options of the methods are the pipeline's, in an insecure small ring."""

    def __init__(self, function, *inputs):
        self.function, self.inputs = function, inputs
        writer = Writer()
        secrets = [Secret(writer, f"%x{i}", x.slots) for i, x in enumerate(inputs)]
        results = to_list(function(*secrets))
        arguments = ", ".join(
            f"{secret.name}: {secret.type} {{{'he.complex, ' * x.is_complex}"
            f"he.range = {floats([x.low, x.high])}}}"
            for secret, x in zip(secrets, inputs, strict=True)
        )
        types = ", ".join(x.type for x in results)
        lines = [
            f"func.func @main({arguments}) -> ({types}) {{",
            *writer.constants,
            *writer.lines,
            f"  return {', '.join(x.name for x in results)} : {types}",
            "}\n",
        ]
        self.text = "\n".join(lines)

    def get_data(self):
        """The inputs, and the results that they should give."""
        rng = np.random.default_rng(0)
        arrays = [x.draw(rng) for x in self.inputs]
        return arrays, to_list(self.function(*arrays))

    def check(self, *flags, unit=1.0, **options):
        """Runs it against numpy, and gives the report."""
        options = harness.pipeline(**{"log_n": 10} | options)
        flags = ["--security=none", "--test-seed=1", options, *flags]
        print(self.function.__name__, *flags[2:], file=sys.stderr, flush=True)
        return harness.check(self.text, *self.get_data(), flags, unit).report

    def manage(self, **options):
        """The IR after --ckks-manage-levels, with types in place of aliases."""
        passes = ["--he-prepare", "--convert-tensor-to-ckks", "--ckks-bsgs"]
        passes += ["--cse", "--canonicalize", "--cse"]
        passes += [f"--ckks-select-params={spell(SMALL | options)}"]
        passes += ["--ckks-manage-levels", "--mlir-print-local-scope"]
        return pipe(self.text, "he-opt", *passes)

    def compile(self, **options):
        return pipe(self.text, "he-opt", f"--he-pipeline={spell(SMALL | options)}")

    def find_line(self, word):
        lines = enumerate(self.text.splitlines(), 1)
        return next(number for number, line in lines if word in line)


@dataclass
class Bootstrap:
    result: str
    operand: str
    slots: int
    level: int
    is_real: bool


def find_bootstraps(managed):
    pattern = (
        r"(%\w+) = ckks.bootstrap (%[\w#]+) (\{.*?\}).*!ckks.ct<(\d+), level = (\d+)"
    )
    return [
        Bootstrap(result, operand, int(slots), int(level), "real" in attributes)
        for result, operand, attributes, slots, level in re.findall(pattern, managed)
    ]


def run_tests(names):
    """Runs the `test_` functions, or those that the command line names."""
    failed = []
    for name, test in names.items():
        if name.startswith("test_") and name in (sys.argv[1:] or names):
            try:
                test()
            except AssertionError:
                sys.excepthook(*sys.exc_info())
                failed.append(name)
    if failed:
        sys.exit(f"failed: {failed}")
