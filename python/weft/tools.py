"""The commands that the wheel installs, such as `he-run`."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    """Becomes the program of the command's own name, in the package's `bin`."""
    # A program would inherit that Python ignores these.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    name = Path(sys.argv[0]).name
    os.execv(Path(__file__).parent / "bin" / name, [name, *sys.argv[1:]])
