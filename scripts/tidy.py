"""Run clang-tidy on each .cpp of a build, unless it has passed as it stands."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Compilation:
    #: The compiler's flags.
    arguments: list[str]
    #: The source, and every header that its batch read when it was last built.
    inputs: list[str]


def capture(command: list[str]) -> bytes:
    return subprocess.run(command, capture_output=True, check=True).stdout


@cache
def hash_file(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


def read_inputs(build: Path) -> dict[str, list[str]]:
    """The inputs of each object file. Ninja has them, so nothing is parsed again."""
    inputs = {}
    for record in capture(["ninja", "-C", str(build), "-t", "deps"]).split(b"\n\n"):
        if lines := record.decode().splitlines():
            output = lines[0].rpartition(": #deps")[0]
            inputs[output] = [str(build / line.strip()) for line in lines[1:]]
    return inputs


def list_sources(file: Path, build: Path) -> list[str]:
    """Our sources that compiling `file` compiles: itself, or a unity file's."""
    if file.parent.name == "Unity":
        return re.findall(r'#include "(.*)"', file.read_text())
    # nanobind's sources are compiled from its Python package.
    is_foreign = file.is_relative_to(build.resolve()) or "site-packages" in file.parts
    return [str(file)] if file.suffix == ".cpp" and not is_foreign else []


def read_database(build: Path) -> dict[str, list[Compilation]]:
    inputs = read_inputs(build)
    sources = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        arguments = shlex.split(entry["command"])
        end = arguments.index("-o")
        output = arguments[end + 1]
        batch = list_sources(Path(entry["file"]), build)
        for source in batch:
            if output not in inputs:
                sys.exit(f"error: {source} is not built; build everything first")
            headers = [path for path in inputs[output] if path not in batch]
            sources[source].append(Compilation(arguments[1:end], [source, *headers]))
    return sources


class Checker:
    def __init__(self, clang_tidy: str, build: Path) -> None:
        self.command = [clang_tidy, "--quiet"]
        self.version = capture([clang_tidy, "--version"])
        if (plugin := build / "scripts/libSkipSystemHeaders.so").exists():
            self.command.append(f"--load={plugin}")
            self.version += hash_file(str(plugin))
        self.start = time.time()
        self.passes = build / "tidy-passes"
        self.passes.mkdir(exist_ok=True)

    def fingerprint(self, source: str, compilations: list[Compilation]) -> str:
        digest = hashlib.sha256(self.version)
        digest.update(capture([*self.command, "--dump-config", source, "--"]))
        for compilation in compilations:
            digest.update(repr(compilation.arguments).encode())
            for path in compilation.inputs:
                digest.update(hash_file(path))
        return digest.hexdigest()

    def check(self, source: str, compilations: list[Compilation]) -> tuple[str, bytes]:
        """Return "cached", "passed" or "failed", and a failure's diagnostics."""
        try:
            fingerprint = self.fingerprint(source, compilations)
            if (self.passes / fingerprint).exists():
                return "cached", b""
            # Each source is checked alone, so none relies on its batch's includes.
            for each in compilations:
                capture([*self.command, source, "--", *each.arguments])
        except subprocess.CalledProcessError as error:
            return "failed", error.stdout + error.stderr
        # An edit during the run leaves unknown which text has passed.
        inputs = {path for each in compilations for path in each.inputs}
        if all(os.stat(path).st_mtime < self.start for path in inputs):
            (self.passes / fingerprint).touch()
        return "passed", b""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a finished Ninja build")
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
