# RUN: %python %s
"""Long loops stay loops, with and without bootstraps, and give numpy's results."""

import re
import subprocess

import numpy as np
from circuit import Circuit, Input, loop, pick, pipe, rotate, run_tests

X = Input(4)
TABLE = list(np.random.default_rng(0).uniform(-1, 1, (5, 4)))


def check(function, *inputs, bootstraps, **options):
    """Requires a loop, and from `bootstraps[0]` to `bootstraps[1]` bootstraps."""
    circuit = Circuit(function, *inputs)
    assert "scf.for" in circuit.manage(**options), "the loop is unrolled"
    count = circuit.check(**options)["counts"]["bootstraps"]
    assert bootstraps[0] <= count <= bootstraps[1], count


def get_refusal(circuit):
    try:
        circuit.compile()
    except AssertionError as error:
        return str(error)
    return "it compiles"


def shallow(trips):
    return lambda x, y: loop(trips, lambda i, v: rotate(v, 1) + x * y, x)


def deep(trips):
    return lambda x, y: loop(trips, lambda i, v: rotate(v, 1) * y * 0.5 + x * 0.5, x)


def test_source_does_not_grow_with_the_trips():
    def bounded(trips):
        def body(i, v, x):
            return rotate(rotate(v, 1).conj(), 2), -x

        return lambda x, y: loop(trips, body, x * y, y)

    for program in (bounded, deep):
        sizes = []
        for trips in (100, 3000):
            circuit = Circuit(program(trips), X, X)
            assert "scf.for" in circuit.manage(levels=4)
            compiled = circuit.compile(levels=4)
            assert ("@sparse" in compiled) == (program is deep)
            sizes.append(len(pipe(compiled, "he-translate", "--emit-portable")))
        assert sizes[1] < 1.5 * sizes[0], sizes


def test_without_bootstraps():
    check(shallow(300), X, X, bootstraps=(0, 0))


def test_with_bootstraps():
    check(deep(41), X, X, levels=4, bootstraps=(10, 13))


def test_picks():
    def program(x, y, z):
        def body(i, v):
            return v * pick(i, [x, y, z]) * 0.5 + pick(i, TABLE)

        return loop(40, body, x)

    check(program, X, Input(4, 0, 0.5), X, levels=4, bootstraps=(9, 13))


def test_coefficient_for_each_iteration():
    rows = list(np.random.default_rng(1).uniform(-0.9, 0.9, (40, 4)))

    def program(x):
        return loop(40, lambda i, v: rotate(v, 1) * pick(i, rows) + x, x)

    check(program, X, levels=4, bootstraps=(9, 13))


def test_swap():
    def program(x, y):
        return loop(61, lambda i, a, b: (b, a * y * 0.5 + x * 0.5), x, y)

    check(program, X, X, levels=3, bootstraps=(9, 30))


def test_delay_line():
    def program(x, y):
        return loop(50, lambda i, a, b, c: (a * c * 0.4 + x * 0.5, a, b), x, y, y)

    check(program, X, X, levels=4, bootstraps=(12, 25))


def test_accumulator():
    def program(x, y):
        def body(i, v, total):
            return rotate(v, 1) * y * 0.5 + x * 0.5, total + v

        return loop(40, body, x, y)

    check(program, X, X, levels=4, bootstraps=(9, 13))


def test_sum_of_products():
    def program(x, y):
        return loop(600, lambda i, v: v + pick(i, [x, y]) * pick(i, TABLE), x)

    check(program, X, X, bootstraps=(0, 0))


def test_choices_at_different_levels():
    def program(x, y):
        choices = [y, y, x * y]
        return loop(600, lambda i, v: rotate(v + pick(i, choices), 1), x)

    check(program, X, X, bootstraps=(0, 0))


def test_products_are_relinearized_once():
    def squares(trips):
        def body(i, total, v):
            return total + v * v, -v

        return lambda x, y: loop(trips, body, y, x)[0]

    def picked(x, y):
        choices = [x * x, y * y]
        return loop(1000, lambda i, v: v + pick(i, choices), x)

    # Two relinearizations cost less than adding a third polynomial 1,000 times.
    for program, switches in [(squares(4), 1), (squares(1000), 1), (picked, 2)]:
        counts = Circuit(program, X, X).check()["counts"]
        assert counts["key_switches"] == switches, counts


def test_invariant_work_leaves():
    def program(x, y):
        return loop(1000, lambda i, v: x - v + rotate(x * y, 1), y)

    circuit = Circuit(program, X, X)
    assert "scf.for" in circuit.compile()
    assert circuit.check()["counts"]["key_switches"] == 2


def test_remarks_say_what_became_of_a_loop():
    for trips, remark in [(3, "is written out"), (3000, "stay a loop")]:
        circuit = Circuit(shallow(trips), X, X)
        command = ["he-opt", "--he-pipeline", "--remarks-filter=ckks-manage-levels"]
        done = subprocess.run(
            command, input=circuit.text, capture_output=True, text=True
        )
        line = circuit.find_line("scf.for")
        assert re.search(f"<stdin>:{line}:.*{remark}", done.stderr), done.stderr


def test_body_deeper_than_the_levels():
    def program(x):
        def body(i, v):
            for _ in range(5):
                v = v * v * 0.4 + x * 0.5
            return v

        return loop(8, body, x)

    check(program, X, levels=3, bootstraps=(13, 20))


def test_outer_loop():
    def program(x, y):
        def inner(j, v):
            return rotate(v, 1) * pick(j, [x, y]) * 0.5 + x * 0.5

        return loop(12, lambda i, u: loop(2, inner, u) * y, x)

    check(program, X, X, levels=3, bootstraps=(11, 18))


def test_inner_loop():
    def program(x, y):
        def body(i, u):
            inner = loop(400, lambda j, v: rotate(v, 1) + pick(j, [x, y]), u)
            return inner * y * (1 / 512)

        return loop(3, body, x)

    check(program, X, X, levels=2, bootstraps=(1, 1))


def test_short_inner_loop():
    def program(x, y):
        def body(i, u):
            inner = loop(60, lambda j, v: rotate(v, 1) + pick(j, [x, y]), u)
            return inner * y * (1 / 128)

        return loop(25, body, x)

    check(program, X, X, levels=2, bootstraps=(12, 12))


def test_drifting_magnitudes():
    for factor in (1.1, 0.9):

        def program(x, y, factor=factor):
            return loop(40, lambda i, v: rotate(v, 1) * y * factor, x)

        check(program, X, Input(4, 0.98, 1), levels=4, bootstraps=(9, 11))


def test_slow_recurrence():
    def program(x):
        return loop(3000, lambda i, v: v * 0.5 + x, x)

    # A level lasts for dozens of iterations.
    check(program, X, levels=4, bootstraps=(4, 30))


def test_vanishing_products():
    def inverse(e):
        return loop(14, lambda i, y, e: (y + y * e, e * e), e + np.ones(4), e * e)[0]

    Circuit(inverse, Input(4, -0.9, 0.9)).check()

    def decay(x, y):
        return loop(400, lambda i, v: v * y, x) + x

    Circuit(decay, X, Input(4, 0, 0.5)).check(levels=8)


def test_runaway_intervals_are_named():
    def turn(i, v):
        return v * 0.6 + rotate(v, 2) * np.array([0.8, 0.8, -0.8, -0.8])

    circuit = Circuit(lambda x: loop(200, turn, x), X)
    message = get_refusal(circuit)
    assert message.startswith(f"status 1: <stdin>:{circuit.find_line('ckks.add')}:")
    assert "promise a narrower one here with he.range" in message, message


def test_unbounded_range_is_refused():
    circuit = Circuit(lambda x: loop(100, lambda i, v: v * v + x, x), X)
    message = get_refusal(circuit)
    assert message.startswith(f"status 1: <stdin>:{circuit.find_line('ckks.mul')}:")
    assert "the range of this value grows beyond" in message, message


run_tests(globals())
