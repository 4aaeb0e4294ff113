"""How the error grows from layer to layer."""

from collections.abc import Iterable, Sequence

from weft import tables


class Accuracy:
    """The bits to which each layer's result is right, in the worst of some runs.

    They count from the layer's largest element. Print it, or show it in a notebook.
    """

    def __init__(self, runs: Iterable[Sequence[tuple[str, float]]]) -> None:
        #: For each layer in order, its bits.
        self.bits: dict[str, float] = {}
        for run in runs:
            for name, bits in run:
                self.bits[name] = min(bits, self.bits.get(name, bits))

    @property
    def losses(self) -> dict[str, float]:
        """For each layer, the bits that it has less than the worst one before it."""
        losses, least = {}, None
        for name, bits in self.bits.items():
            losses[name] = 0.0 if least is None else max(least - bits, 0.0)
            least = bits if least is None else min(least, bits)
        return losses

    @property
    def worst_layer(self) -> str | None:
        """The layer that loses the most bits."""
        losses = self.losses
        return max(losses, key=losses.__getitem__, default=None)

    def _table(self) -> tables.Table:
        worst = self.worst_layer
        rows = [
            (
                name,
                f"{self.bits[name]:.1f}",
                f"{lost:.1f}",
                "the most" * (name == worst),
            )
            for name, lost in self.losses.items()
        ]
        return [("layer", "bits", "lost", ""), *rows]

    def __repr__(self) -> str:
        return tables.format_text(self._table(), has_header=True)

    def _repr_html_(self) -> str:
        return tables.format_html(self._table(), has_header=True)
