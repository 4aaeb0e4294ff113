"""Bar charts above each other, with a bar for each layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from weft.errors import Error
from weft.messages import FilePath, to_path
from weft.tables import escape

#: Sizes in pixels. The layers' names stand below the last panel.
LEFT, STEP, PANEL, GAP, LETTER = 110, 14, 70, 16, 6
MOST_LETTERS = 32
COLOURS = ("#3b6ea5", "#c8553d", "#4a8f5d")


@dataclass(frozen=True)
class Panel:
    label: str
    #: The bottom and the top of each bar.
    bars: Sequence[tuple[float, float]]


def draw_text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="end"{attributes}>{escape(text)}</text>'


def draw_panel(panel: Panel, names: Sequence[str], index: int) -> Iterator[str]:
    base = (index + 1) * (PANEL + GAP)
    largest = max((top for _, top in panel.bars), default=0) or 1
    yield draw_text(LEFT - 40, base - PANEL / 2, panel.label, ' font-weight="bold"')
    yield draw_text(LEFT - 4, base, "0")
    yield draw_text(LEFT - 4, base - PANEL + 8, f"{largest:.3g}")
    axes = f"M{LEFT} {base - PANEL}V{base}h{STEP * len(names)}"
    yield f'<path d="{axes}" fill="none" stroke="#888"/>'
    for position, (name, (bottom, top)) in enumerate(
        zip(names, panel.bars, strict=True)
    ):
        yield (
            f'<rect x="{LEFT + STEP * position + 2}" width="{STEP - 3}" '
            f'y="{base - PANEL * top / largest:.1f}" '
            f'height="{PANEL * (top - bottom) / largest:.1f}" '
            f'fill="{COLOURS[index % len(COLOURS)]}">'
            f"<title>{escape(name)}</title></rect>"
        )


class Plot:
    """A picture, which a notebook shows."""

    def __init__(self, names: Sequence[str], panels: Sequence[Panel]) -> None:
        shapes = [
            shape
            for index, panel in enumerate(panels)
            for shape in draw_panel(panel, names, index)
        ]
        y = len(panels) * (PANEL + GAP) + 6
        labels = [name[-MOST_LETTERS:] for name in names]
        for position, label in enumerate(labels):
            x = LEFT + STEP * position + STEP - 3
            shapes.append(draw_text(x, y, label, f' transform="rotate(-90 {x} {y})"'))
        width = LEFT + STEP * len(names) + GAP
        height = y + LETTER * max(map(len, labels), default=0) + GAP
        #: The picture as text.
        self.svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" '
            f'height="{height}" '
            'class="tex2jax_ignore mathjax_ignore" '
            'font-family="sans-serif" font-size="10">'
            f'<rect width="100%" height="100%" fill="white"/>{"".join(shapes)}</svg>'
        )

    def save(self, path: FilePath) -> None:
        """Writes an SVG file."""
        file = Path(to_path(path))
        if file.suffix.lower() != ".svg":
            raise Error(f"a plot is saved as SVG, so '{file}' must end in .svg")
        try:
            file.write_text(self.svg, encoding="utf-8")
        except OSError as error:
            raise Error(f"cannot write '{file}': {error.strerror}") from None

    def _repr_svg_(self) -> str:
        return self.svg
