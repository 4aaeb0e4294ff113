# RUN: %python %s %S/Inputs %cxx
"""The cache of compiled programs, and progress while one is built."""

import os
import pty
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from contextlib import suppress
from functools import partial
from pathlib import Path

INPUTS = Path(sys.argv[1])
COMPILER = os.environ.get("CXX", sys.argv[2])
RESULT = "-0.5,1,-1.5,-2\n"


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

    def start(self, *flags, stderr=subprocess.PIPE, tool="he-run", **options):
        command = [tool, INPUTS / "negate.mlir", f"--input={INPUTS}/x.csv"]
        settings = {"CXX": self.compiler, "WEFT_CACHE_DIR": self.cache}
        return subprocess.Popen(
            [*command, "--target=portable", *flags],
            env=os.environ | settings,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            **options,
        )

    def finish(self, process):
        """Without a terminal, a run prints its result and nothing else."""
        output, errors = process.communicate()
        self.assertEqual(errors or "", "")
        self.assertEqual((process.returncode, output), (0, RESULT))

    def count_builds(self):
        return len(self.log.read_text())

    def test_builds_once_for_each_set_of_kernels(self):
        """Another precision changes only the primes and the schedule."""
        larger = ["--pipeline-options=log-n=14"]
        for flags, builds in [([], 1), (["--precision=20"], 1), (larger, 2), ([], 2)]:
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

    def test_builds_again_after_any_header_changes(self):
        """he-run holds the headers' text, so a copy of it is edited."""
        copy = Path(shutil.copy(shutil.which("he-run"), self.folder))
        self.finish(self.start(tool=copy))
        for builds, name in enumerate(["ERROR_H", "DETAIL_CPU_SIMD_H"], start=2):
            comment = f"#endif // WEFT_{name}".encode()
            copy.write_bytes(copy.read_bytes().replace(comment, comment.lower()))
            self.finish(self.start(tool=copy))
            self.assertEqual(self.count_builds(), builds)

    def test_loads_nothing_that_others_can_write(self):
        self.finish(self.start(umask=0))
        self.finish(self.start())
        self.assertEqual(self.count_builds(), 1)
        (entry,) = self.cache.iterdir()
        entry.chmod(0o666)
        self.finish(self.start())
        self.assertEqual((self.count_builds(), entry.stat().st_mode & 0o22), (2, 0))

        shared = [(self.cache, 0o1777), (self.folder, 0o777)]
        for builds, (folder, mode) in enumerate(shared, start=3):
            folder.chmod(mode)
            output, errors = self.start().communicate()
            folder.chmod(0o700)
            self.assertIn(f"other users can write to '{folder.resolve()}'", errors)
            self.assertEqual((output, self.count_builds()), (RESULT, builds))

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_loads_nothing_that_another_user_owns(self):
        self.finish(self.start())
        (entry,) = self.cache.iterdir()
        os.chown(entry, 12345, -1)
        self.finish(self.start())
        self.assertEqual((self.count_builds(), entry.stat().st_uid), (2, 0))

    def test_blames_a_full_disk(self):
        """There is room for the source, but not for the compiler's files."""

        def limit_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

        process = self.start(preexec_fn=limit_size)
        (line,) = process.communicate()[1].splitlines()
        self.assertEqual(process.returncode, 1)
        self.assertIn(f"in '{self.cache.resolve()}': File too large; make room", line)
        self.assertEqual(list(self.cache.iterdir()), [])

    def await_build(self, process):
        while not self.log.read_text().endswith("\n"):
            self.assertIsNone(process.poll())
            time.sleep(0.01)

    def test_a_signal_stops_the_compiler_and_removes_its_folder(self):
        log = shlex.quote(str(self.log))
        self.compiler.write_text(f"#!/bin/sh\nsleep 60 &\necho $$ $! > {log}\nwait\n")
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            self.log.write_text("")
            process = self.start(
                preexec_fn=partial(signal.signal, number, signal.SIG_DFL)
            )
            self.await_build(process)
            process.send_signal(number)
            self.assertEqual(process.communicate(timeout=30), ("", ""))
            self.assertEqual(process.returncode, -number)
            self.assertEqual(list(self.cache.iterdir()), [])
            for pid in self.log.read_text().split():
                # A process that is dead but not yet reaped has no command line.
                with suppress(FileNotFoundError, ProcessLookupError):
                    self.assertEqual(Path(f"/proc/{pid}/cmdline").read_text(), "")

    def test_an_ignored_signal_stops_nothing(self):
        process = self.start(
            preexec_fn=partial(signal.signal, signal.SIGHUP, signal.SIG_IGN)
        )
        self.await_build(process)
        process.send_signal(signal.SIGHUP)
        self.finish(process)

    def test_shows_progress_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        os.set_blocking(screen, False)
        self.finish(self.start(stderr=terminal))
        self.assertIn(b"Building the portable kernels...", os.read(screen, 4096))


unittest.main(argv=sys.argv[:1])
