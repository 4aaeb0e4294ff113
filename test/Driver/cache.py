# RUN: %python %s %S/Inputs %cxx
"""The cache of compiled programs, and progress while one is built."""

import os
import pty
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

INPUTS = Path(sys.argv[1])
COMPILER = os.environ.get("CXX", sys.argv[2])


class CacheTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cache = self.folder / "cache"
        self.log = self.folder / "builds"
        self.log.touch()
        # It counts the builds, and makes each long enough to show progress.
        self.compiler = self.folder / "compiler"
        self.compiler.write_text(
            f"#!/bin/sh\necho >> {shlex.quote(str(self.log))}\nsleep 1 &\n"
            f'{shlex.quote(COMPILER)} "$@" -O0 && wait\n'
        )
        self.compiler.chmod(0o755)

    def start(self, *flags, stderr=subprocess.PIPE):
        command = ["he-run", INPUTS / "negate.mlir", f"--input={INPUTS}/x.csv"]
        settings = {"CXX": self.compiler, "WEFT_CACHE_DIR": self.cache}
        return subprocess.Popen(
            [*command, "--target=portable", *flags],
            env=os.environ | settings,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )

    def finish(self, process):
        """Without a terminal, a run prints its result and nothing else."""
        output, errors = process.communicate()
        self.assertEqual(errors or "", "")
        self.assertEqual((process.returncode, output), (0, "-0.5,1,-1.5,-2\n"))

    def count_builds(self):
        return len(self.log.read_text())

    def test_builds_once_for_each_program(self):
        for flags, builds in [([], 1), ([], 1), (["--precision=20"], 2), ([], 2)]:
            self.finish(self.start(*flags))
            self.assertEqual(self.count_builds(), builds)

    def test_rebuilds_a_damaged_entry(self):
        self.finish(self.start())
        (entry,) = self.cache.iterdir()
        whole = entry.read_bytes()
        flipped = bytearray(whole)
        flipped[len(whole) // 2] ^= 1
        for builds, damaged in enumerate([whole[:4096], flipped], start=2):
            entry.write_bytes(damaged)
            self.finish(self.start())
            self.assertEqual(self.count_builds(), builds)
        self.finish(self.start())
        self.assertEqual(self.count_builds(), 3)

    def test_concurrent_runs_leave_one_entry(self):
        for process in [self.start() for _ in range(3)]:
            self.finish(process)
        self.assertEqual([path.suffix for path in self.cache.iterdir()], [".so"])
        builds = self.count_builds()
        self.finish(self.start())
        self.assertEqual(self.count_builds(), builds)

    def test_runs_without_a_usable_cache(self):
        self.cache.write_text("a file")
        self.finish(self.start())
        self.assertEqual(self.cache.read_text(), "a file")

    def test_shows_progress_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        os.set_blocking(screen, False)
        self.finish(self.start(stderr=terminal))
        self.assertIn(b"Building the portable kernels...", os.read(screen, 4096))


unittest.main(argv=sys.argv[:1])
