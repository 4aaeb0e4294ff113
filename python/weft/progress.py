"""A progress bar on standard error, for work that takes over half a second."""

import sys
import threading
import time
import warnings
from pathlib import Path
from typing import Self

DELAY, PERIOD, WIDTH = 0.5, 0.1, 20


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, and no file or pipe."""
    return sys.stderr is not None and (
        sys.stderr.isatty() or "ipykernel" in type(sys.stderr).__module__
    )


class Progress:
    """Shows an activity while the `with` block lasts, and then clears its line.

    Without a `total`, a block moves along the bar. Progress within progress is
    not shown.
    """

    line_lock = threading.Lock()

    def __init__(self, activity: str, total: int | None = None) -> None:
        self.activity = activity
        self.total = total
        self.done = 0
        self.detail = ""
        self.ended = threading.Event()
        self.painter: threading.Thread | None = None

    def __enter__(self) -> Self:
        if is_watched() and self.line_lock.acquire(blocking=False):
            self.painter = threading.Thread(target=self.paint, daemon=True)
            self.painter.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.ended.set()
        if self.painter:
            self.painter.join()

    def describe(self, seconds: float) -> str:
        if self.total:
            bar = "#" * (WIDTH * self.done // self.total)
            detail = f"{100 * self.done // self.total}%"
        else:
            bar = " " * (int(seconds / PERIOD) % (WIDTH - 2)) + "###"
            detail = self.detail
        return f"{self.activity} [{bar:{WIDTH}}] {seconds:.0f} s {detail}"

    def paint(self) -> None:
        start, width = time.monotonic(), 0
        try:
            while not self.ended.wait(PERIOD if width else DELAY):
                line = self.describe(time.monotonic() - start)[:79]
                width = max(width, len(line))
                print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
            if width:
                print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
        finally:
            self.line_lock.release()


class Listener:
    """Follows a call of the extension module, which calls these methods."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress

    def begin(self, activity: str) -> None:
        self.progress.activity = activity

    def detail(self, text: str) -> None:
        self.progress.detail = text

    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=count_own_frames())


def count_own_frames() -> int:
    """The `stacklevel` at which a warning points to the package's caller."""
    frame, level = sys._getframe(1), 1
    while (
        frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent
    ):
        frame, level = frame.f_back, level + 1
    return level
