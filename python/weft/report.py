"""What a compiled model will take to run."""

from dataclasses import dataclass

from weft import _core, tables
from weft.accuracy import Accuracy
from weft.plot import Panel, Plot
from weft.turns import get_batch


@dataclass(frozen=True)
class Layer:
    """One layer of the model, or one line of MLIR."""

    name: str
    #: The levels of its values. A bootstrap is due when they run out.
    highest_level: int
    lowest_level: int
    bootstraps: int
    #: The predicted time of its own work, and of its bootstraps.
    milliseconds: float
    bootstrap_milliseconds: float
    #: The bits to which its result is right on the first sample, if there is one.
    bits: float | None


def format_bytes(count: int) -> str:
    for unit, size in (("GB", 1e9), ("MB", 1e6), ("KB", 1e3)):
        if count >= size:
            return f"{count / size:.1f} {unit}"
    return f"{count} bytes"


class Report:
    """A forecast that needs no key. Print it, show it in a notebook, or plot it."""

    def __init__(
        self, program: _core.Program, report: _core.Report, accuracy: Accuracy | None
    ) -> None:
        self.name = program.name
        #: The target whose costs chose the parameters.
        self.target = report.plan_target
        #: The bits of security, or 0 for none, and log2 of the ring's degree.
        self.security = program.security
        self.log_n = report.log_n
        #: The rows of one evaluation, or None for MLIR in its own shapes.
        self.batch = get_batch(program.inputs)
        #: The bits of precision, and for a classifier the agreement to expect.
        self.precision = program.precision
        self.agreement = report.agreement
        #: For each result, a bound on its absolute error.
        self.errors = report.errors
        #: The predicted time of an evaluation. On a CPU it is for one core.
        self.milliseconds = report.milliseconds
        self.bootstraps = report.bootstraps
        self.key_switches = report.key_switches
        #: The evaluation keys, which are sent once.
        self.key_bytes = report.key_bytes
        #: What is sent each way for an evaluation.
        self.input_bytes = report.input_bytes
        self.output_bytes = report.output_bytes
        #: The server's memory for keys, weights and ciphertexts.
        self.memory_bytes = report.memory_bytes
        #: On the first sample. None if the model was compiled without samples.
        self.accuracy = accuracy
        self.layers = [
            Layer(
                layer.name,
                layer.highest_level,
                layer.lowest_level,
                layer.bootstraps,
                layer.milliseconds,
                layer.bootstrap_milliseconds,
                accuracy.bits.get(layer.name) if accuracy else None,
            )
            for layer in report.layers
        ]

    def plot(self) -> Plot:
        """Level, bootstraps and time along the layers, as SVG."""
        layers = self.layers
        levels = [(layer.lowest_level, layer.highest_level + 1) for layer in layers]
        times = [layer.milliseconds + layer.bootstrap_milliseconds for layer in layers]
        return Plot(
            [layer.name for layer in layers],
            [
                Panel("levels", levels),
                Panel("bootstraps", [(0, layer.bootstraps) for layer in layers]),
                Panel("ms", [(0, time) for time in times]),
            ],
        )

    def _summary(self) -> tables.Table:
        device = self.target if self.target == "cuda" else f"one {self.target} core"
        rows = f" for {self.batch} row(s)" if self.batch else ""
        accuracy = f"{self.precision} bits"
        if self.agreement is not None:
            accuracy = f"the clear class for {self.agreement:.1%} of rows"
        security = f"{self.security} bits" if self.security else "none"
        sent, returned = map(format_bytes, (self.input_bytes, self.output_bytes))
        return [
            ("model", self.name),
            ("time", f"{self.milliseconds:,.2f} ms{rows}, predicted on {device}"),
            ("work", f"{self.bootstraps} bootstraps, {self.key_switches} key switches"),
            ("memory", f"{format_bytes(self.memory_bytes)} on the server"),
            ("keys", f"{format_bytes(self.key_bytes)}, sent once"),
            ("each run", f"{sent} sent, {returned} returned"),
            ("accuracy", f"{accuracy}; errors within {max(self.errors):.2g}"),
            ("security", f"{security}, at N = 2^{self.log_n}"),
        ]

    def _layers(self) -> tables.Table:
        rows = [
            (
                layer.name,
                f"{layer.highest_level}-{layer.lowest_level}",
                f"{layer.milliseconds:.2f}",
                str(layer.bootstraps or ""),
                f"{layer.bootstrap_milliseconds:.2f}" * (layer.bootstraps != 0),
                "" if layer.bits is None else f"{layer.bits:.1f}",
            )
            for layer in self.layers
        ]
        return [("layer", "levels", "ms", "bootstraps", "their ms", "bits"), *rows]

    def __repr__(self) -> str:
        summary = tables.format_text(self._summary(), has_header=False)
        return f"{summary}\n\n{tables.format_text(self._layers(), has_header=True)}"

    def _repr_html_(self) -> str:
        return (
            tables.format_html(self._summary(), has_header=False)
            + self.plot().svg
            + tables.format_html(self._layers(), has_header=True)
        )
