"""The refusal of operators that cannot be imported, with a way out for each."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from weft.errors import Error

UNSUPPORTED = "is not supported"
DATA_DEPENDENT = "gives a shape that depends on the data"
CONTROL_FLOW = "is control flow, which is not supported"

#: The first pattern that a problem's cause matches gives its way out.
_WAYS_OUT = {
    DATA_DEPENDENT: "keep all elements, and multiply them by a mask",
    CONTROL_FLOW: "unroll a loop, or compute both sides and choose with Where",
    "^(rand|normal|uniform|bernoulli|multinomial|(native_)?dropout)": (
        "draw the numbers outside the model, and pass them as an argument"
    ),
    "^(fft|dft|stft)": "multiply by a matrix of sines and cosines",
    "": "write it with simpler operators, or leave it to the client",
}
_MAX_LAYERS_LISTED = 5


@dataclass(frozen=True)
class Problem:
    """An operator, under the name that its framework gives it, and what is wrong."""

    layer: str
    operator: str
    fault: str = UNSUPPORTED

    def __str__(self) -> str:
        cause = f"{self.operator} {self.fault}"
        pattern = next(p for p in _WAYS_OUT if re.search(p, cause, re.IGNORECASE))
        return f"{cause}; {_WAYS_OUT[pattern]}"


class UnsupportedError(Error):
    """Has a line for each cause, which lists the layers that have it."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        causes: dict[str, dict[str, None]] = {}
        for problem in self.problems:
            causes.setdefault(str(problem), {})[f"'{problem.layer}'"] = None
        lines = ["the model has operations that Weft cannot compile:"]
        for cause, layers in causes.items():
            listed = ", ".join(list(layers)[:_MAX_LAYERS_LISTED])
            if len(layers) > _MAX_LAYERS_LISTED:
                listed += f" and {len(layers) - _MAX_LAYERS_LISTED} more"
            lines.append(f"  {listed}: {cause}")
        return "\n".join(lines)
