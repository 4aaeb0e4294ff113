"""Requires that a tool refuses its arguments cleanly, and prints its message.

    refused.py he-run|he-translate ARGUMENT...

A clean refusal has status 1, one `error:` line and no other output. It makes no
file, and leaves existing ones as they were. This adds the flags that name them.
"""

import subprocess
import sys
import tempfile
from pathlib import Path


def refuse(command, existing):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if command[0] == "he-run":
            files = ["result.npy", "report.json"]
            flags = [f"--output={folder / files[0]}", f"--report={folder / files[1]}"]
        else:
            files = ["program.cpp", "program.h", "program.weights"]
            flags = ["-o", folder / files[0]]
        before = dict.fromkeys(files if existing else [], b"earlier")
        for file, contents in before.items():
            (folder / file).write_bytes(contents)

        done = subprocess.run([*command, *flags], capture_output=True, text=True)
        assert done.returncode == 1, f"status {done.returncode}: {done.stderr}"
        assert done.stderr.count("error:") == 1, done.stderr
        assert "Stack dump" not in done.stderr and not done.stdout, done
        after = {path.name: path.read_bytes() for path in folder.iterdir()}
        assert after == before, after
        return done.stderr


if __name__ == "__main__":
    refuse(sys.argv[1:], existing=False)
    print(refuse(sys.argv[1:], existing=True), end="")
