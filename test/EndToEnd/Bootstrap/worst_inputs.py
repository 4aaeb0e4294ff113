# RUN: %python %s
"""Inputs that put all their weight on one coefficient, at any magnitude."""

import sys

import numpy as np
from circuit import Circuit, Input, bootstrap


def get_tone(slots, power):
    """The slots of X^power."""
    exponents = [pow(5, j, 4 * slots) * power % (4 * slots) for j in range(slots)]
    return np.exp(2j * np.pi * np.array(exponents) / (4 * slots))


def get_inputs(slots):
    tone = get_tone(slots, 3)
    yield np.ones(slots)
    yield np.full(slots, -1 - 1j)
    yield np.sign(tone.real)
    yield tone
    yield np.sign(tone.real) + 1j * np.sign(tone.imag)


for slots, word, order, bound in [
    (512, 64, "slim", 1),
    (512, 32, "standard", 700),
    (16, 32, "slim", 300),
    (16, 64, "standard", 1e-9),
]:
    for i, array in enumerate(get_inputs(slots)):
        print(f"{slots=} {bound=} input {i}", file=sys.stderr)
        x = Input(slots, -bound, bound, np.iscomplexobj(array), bound * array)
        Circuit(bootstrap, x).check(word=word, bootstrap=order, unit=min(bound, 1))

for order in ("slim", "standard"):
    # A slot near zero is as precise as asked, however large the range is.
    Circuit(bootstrap, Input(8, -500, 500, array=np.zeros(8))).check(bootstrap=order)
    Circuit(bootstrap, Input(8, 499, 500)).check(bootstrap=order)
    Circuit(bootstrap, Input(8)).check(
        "--precision=24" if order == "slim" else "--precision=22", bootstrap=order
    )
