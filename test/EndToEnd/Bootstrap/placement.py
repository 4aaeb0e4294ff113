# RUN: %python %s
"""Bootstraps go where they cost the least, and the results stay right."""

import numpy as np
from circuit import (
    Circuit,
    Input,
    bootstrap,
    find_bootstraps,
    repeat,
    rotate,
    run_tests,
    segments,
)

# Two of these do not fit one bootstrap, so each is counted.
FULL = Input(512, -0.7, 0.7, is_complex=True)


def deepen(x, levels):
    """Takes `levels` levels, and keeps the magnitude."""
    for _ in range(levels):
        x = x * x * 0.25 + 0.3
    return x


def place(function, *inputs, **options):
    circuit = Circuit(function, *inputs)
    placed = find_bootstraps(circuit.manage(**options))
    assert circuit.check(**options)["counts"]["bootstraps"] == len(placed), placed
    assert not {b.operand for b in placed} & {b.result for b in placed}, placed
    return placed


def test_shallow_program():
    assert not place(lambda x: deepen(x, 3), Input(8), levels=4)
    assert not place(lambda x: deepen(x, 8), Input(8))


def test_after_a_sum_of_products():
    def program(x, y, z):
        a, b, c = (deepen(v, 2) for v in (x, y, z))
        return deepen(a * b + b * c + a * c, 3)

    assert len(place(program, FULL, FULL, FULL, levels=4)) == 1


def test_before_a_fan_out():
    def program(x):
        stem = deepen(x, 2)
        return [deepen(rotate(stem, k), 3) for k in (1, 2, 3)]

    assert len(place(program, FULL, levels=4)) == 1


def test_on_the_fewer_slots():
    def program(x):
        narrow = segments(deepen(x, 2), 4) * (1 / 128)
        return deepen(repeat(narrow, 512) * x, 2)

    assert [b.slots for b in place(program, FULL, levels=4)] == [4]


def test_chain_uses_every_level():
    for levels in (1, 2, 5):
        placed = place(lambda x: deepen(x, 10), Input(8), levels=levels)
        assert len(placed) <= 10 // levels, placed


def test_skip_connection():
    def program(x):
        skip = deepen(x, 1)
        return deepen(deepen(skip, 4) + skip, 1)

    assert len(place(program, FULL, levels=4)) == 1


def test_each_raises_only_as_far_as_needed():
    placed = place(lambda x: deepen(x, 13), Input(8), levels=6)
    assert len(placed) == 2 and all(each.level < 6 for each in placed), placed


def test_written_bootstrap_is_kept():
    assert len(place(lambda x: deepen(bootstrap(x * x), 1), Input(8), levels=4)) == 1
    assert len(place(lambda x: deepen(bootstrap(x), 5), Input(8), levels=3)) == 2


def each(*values):
    """Four levels for each value, whatever its magnitude."""
    results = []
    for x in values:
        slots = x.slots if hasattr(x, "slots") else len(x)
        for k in range(4):
            x = rotate(x, 1) * np.cos(np.arange(slots) / slots + k / 9)
        results.append(x)
    return results


def test_sparse_ciphertexts_merge():
    for count in (2, 3, 4, 8):
        for is_complex in (False, True):
            inputs = [Input(8, is_complex=is_complex)] * count
            assert len(place(each, *inputs, levels=3)) == 1, (count, is_complex)


def test_unlike_ciphertexts_merge():
    for order in ("slim", "standard"):
        for inputs in [
            [Input(2), Input(32), Input(8)],
            [Input(8), Input(4, is_complex=True), Input(8)],
            [Input(8, -3, 5), Input(8, 0, 0.7), Input(8, -1, 1)],
        ]:
            assert len(place(each, *inputs, levels=3, bootstrap=order)) == 1, inputs


def test_far_magnitudes_stay_precise():
    place(each, Input(8, -300, 300), Input(8, -1e-3, 1e-3), Input(8), levels=3)


def test_full_complex_ciphertexts_do_not_merge():
    assert len(place(each, FULL, FULL, levels=3)) == 2


def test_managed_by_hand():
    """A program with levels and a plan runs as it is, with no option."""
    for order in ("slim", "standard"):
        circuit = Circuit(lambda x: deepen(x, 5), Input(8))
        circuit.text = circuit.manage(levels=3, bootstrap=order)
        report = circuit.check()
        assert report["counts"]["bootstraps"] == 1, report
        assert report["bootstrapping"]["order"] == order, report


run_tests(globals())
