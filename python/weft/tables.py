"""Tables for a terminal and for a notebook. Their cells are text, never markup."""

import html
from collections.abc import Sequence

Table = Sequence[Sequence[str]]


def printable(text: str) -> str:
    """Escapes what a terminal would act on, such as a new line in a layer's name."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def escape(text: str) -> str:
    """Makes text safe in HTML and SVG."""
    return html.escape(printable(text))


def format_text(table: Table, *, has_header: bool) -> str:
    """With a header, the columns after the first hold numbers."""
    rows = [[printable(cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if has_header and index else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )


def format_html(table: Table, *, has_header: bool) -> str:
    def format_cell(row: int, column: int, text: str) -> str:
        tag = "th" if (row if has_header else column) == 0 else "td"
        side = "right" if has_header and column else "left"
        return f'<{tag} style="text-align: {side}">{escape(text)}</{tag}>'

    rows = (
        "".join(format_cell(row, *cell) for cell in enumerate(cells))
        for row, cells in enumerate(table)
    )
    # The class keeps a notebook from reading dollar signs as mathematics.
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'
