"""Run clang-tidy on each .cpp of a build, unless it has passed as it stands."""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Compilation:
    directory: str
    arguments: list[str]

    def preprocess(self) -> bytes:
        """Inline the headers. Comments and macros stay, as checks read both."""
        arguments = [argument for argument in self.arguments if argument != "-c"]
        arguments[arguments.index("-o") + 1] = "-"
        return capture([*arguments, "-E", "-frewrite-includes"], self.directory)


def capture(command: list[str], directory: str | None = None) -> bytes:
    done = subprocess.run(command, cwd=directory, capture_output=True, check=True)
    return done.stdout


def read_database(build: Path) -> dict[str, list[Compilation]]:
    sources = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if entry["file"].endswith(".cpp"):
            arguments = shlex.split(entry["command"])
            sources[entry["file"]].append(Compilation(entry["directory"], arguments))
    return sources


class Checker:
    def __init__(self, clang_tidy: str, build: Path) -> None:
        self.command = [clang_tidy, "--quiet", "-p", str(build)]
        self.version = capture([clang_tidy, "--version"])
        self.passes = build / "tidy-passes"
        self.passes.mkdir(exist_ok=True)

    def fingerprint(self, source: str, compilations: list[Compilation]) -> str:
        digest = hashlib.sha256(self.version)
        digest.update(capture([*self.command, "--dump-config", source]))
        for compilation in compilations:
            digest.update(repr(compilation).encode())
            digest.update(compilation.preprocess())
        return digest.hexdigest()

    def check(self, source: str, compilations: list[Compilation]) -> tuple[str, bytes]:
        """Return "cached", "passed" or "failed", and a failure's diagnostics."""
        try:
            fingerprint = self.fingerprint(source, compilations)
            if (self.passes / fingerprint).exists():
                return "cached", b""
            capture([*self.command, source])
            # An edit during the run leaves unknown which text has passed.
            if fingerprint == self.fingerprint(source, compilations):
                (self.passes / fingerprint).touch()
        except subprocess.CalledProcessError as error:
            preprocessing = "-E" in error.cmd
            return "failed", (b"" if preprocessing else error.stdout) + error.stderr
        return "passed", b""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="holds compile_commands.json")
    parser.add_argument("--clang-tidy", default="clang-tidy-22", metavar="PATH")
    arguments = parser.parse_args()

    checker = Checker(arguments.clang_tidy, arguments.build)
    sources = read_database(arguments.build)
    counts = {"passed": 0, "cached": 0, "failed": 0}
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    jobs = {pool.submit(checker.check, *item): item[0] for item in sources.items()}
    try:
        for job in as_completed(jobs):
            outcome, diagnostics = job.result()
            counts[outcome] += 1
            if outcome != "cached":
                print(f"{outcome}: {os.path.relpath(jobs[job])}")
                print(diagnostics.decode(errors="replace"), end="", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    sys.exit(1 if counts["failed"] or not sources else 0)


if __name__ == "__main__":
    main()
