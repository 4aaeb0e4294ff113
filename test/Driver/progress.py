# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %S/Inputs/squarings.py
"""On a terminal, a long compilation shows its seconds and its running pass."""

import os
import pty
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

Path("f.mlir").write_bytes(subprocess.check_output([sys.executable, sys.argv[1], "8"]))
OPTIONS = "security=none log-n=10"


def watch(*command):
    """What the tool shows, if it gets so little time that it takes long."""
    screen, terminal = pty.openpty()
    process = subprocess.Popen(command, stderr=terminal, stdout=subprocess.DEVNULL)
    shown = b""
    while process.poll() is None:
        if b", in " not in shown:
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.3)
            process.send_signal(signal.SIGCONT)
        if select.select([screen], [], [], 0.002)[0]:
            shown += os.read(screen, 4096)
    while select.select([screen], [], [], 0.1)[0]:
        shown += os.read(screen, 4096)
    assert process.returncode == 0, shown
    return shown


for command in (
    ["he-opt", "f.mlir", f"--he-pipeline={OPTIONS}"],
    ["he-opt", "f.mlir", f"--he-report={OPTIONS}"],
    ["he-run", "compile", "f.mlir", "-o", "app", f"--pipeline-options={OPTIONS}"],
):
    shown = watch(*command)
    assert re.search(rb"Compiling\.\.\. \d+ s, in [a-z-]+\r", shown), shown
    # The line is cleared at the end.
    assert shown.endswith(b"\r\033[K"), shown
    assert not subprocess.run(command, capture_output=True, check=True).stderr
