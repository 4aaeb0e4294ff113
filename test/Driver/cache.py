# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %S/Inputs %cxx
"""The cache of a GPU's kernels."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import fake_gpu

INPUTS = Path(sys.argv[1])
GPU = fake_gpu.install(Path.cwd(), sys.argv[2])
Path("zeros.csv").write_text("0,0,0,0")
RESULT = "0,0,0,0\n"
# The negation has one kernel, and every engine has the services.
CUBINS = 2


class CacheTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cache = self.folder / "cache"
        self.log = self.folder / "builds"
        self.settings = GPU | {"NVRTC_LOG": self.log, "WEFT_CACHE_DIR": self.cache}

    def start(self, *flags, tool="he-run", program="negate", **options):
        self.log.write_text("")
        command = [tool, INPUTS / f"{program}.mlir", "--input=zeros.csv"]
        return subprocess.Popen(
            [*command, "--target=cuda", *flags],
            env=os.environ | self.settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def finish(self, process):
        """Without a terminal, a run prints its result and nothing else."""
        self.assertEqual((*process.communicate(), process.returncode), (RESULT, "", 0))

    def count_builds(self, *flags, **options):
        self.finish(self.start(*flags, **options))
        return len(self.log.read_text().splitlines())

    def test_builds_each_kernel_once(self):
        """Another precision changes only the primes and the schedule."""
        small, large = (f"--pipeline-options=word=32 log-n={n}" for n in (14, 15))
        self.assertEqual(self.count_builds(small), CUBINS)
        self.assertEqual(self.count_builds(small, "--precision=20"), 0)
        self.assertEqual(self.count_builds(large), CUBINS)
        self.assertEqual(self.count_builds(small), 0)
        # Another program shares the services.
        builds = self.count_builds(small, program="square")
        shutil.rmtree(self.cache)
        self.assertEqual(self.count_builds(small, program="square"), builds + 1)

    def test_builds_again_for_another_gpu_or_nvrtc(self):
        for change, last_option in [
            ({}, "--gpu-architecture=sm_90"),
            ({"CAPABILITY": "75"}, "--gpu-architecture=sm_75"),
            ({"NVRTC_RELEASE": "12.4"}, "--gpu-architecture=sm_75"),
            ({"NVRTC_RELEASE": "13.0"}, "--no-cache"),
        ]:
            self.settings |= change
            self.finish(self.start())
            self.assertEqual(self.log.read_text().split(), CUBINS * [last_option])

    def test_builds_again_after_a_header_changes(self):
        """he-run holds the headers' text, so a copy of it is edited."""
        copy = Path(shutil.copy(shutil.which("he-run"), self.folder))
        self.finish(self.start(tool=copy))
        comment = b"#endif // WEFT_DETAIL_CUDA_TILE_H"
        copy.write_bytes(copy.read_bytes().replace(comment, comment.lower()))
        self.assertEqual(self.count_builds(tool=copy), CUBINS)

    def test_rebuilds_a_damaged_entry(self):
        self.finish(self.start())
        entry = next(self.cache.iterdir())
        whole = entry.read_bytes()
        flipped = bytearray(whole)
        flipped[len(whole) // 2] ^= 1
        for damaged in (whole[:100], flipped):
            entry.write_bytes(damaged)
            self.assertEqual(self.count_builds(), 1)
        self.assertEqual(self.count_builds(), 0)

    def test_concurrent_runs_leave_one_entry_for_each_kernel(self):
        for process in [self.start() for _ in range(3)]:
            self.finish(process)
        self.assertEqual([p.suffix for p in self.cache.iterdir()], CUBINS * [".cubin"])
        self.assertEqual(self.count_builds(), 0)

    def test_runs_without_a_usable_cache(self):
        self.cache.write_text("a file")
        self.finish(self.start())
        self.assertEqual(self.cache.read_text(), "a file")

    def test_runs_on_a_full_disk(self):
        def limit_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.finish(self.start(preexec_fn=limit_size))
        self.assertEqual(list(self.cache.iterdir()), [])

    def test_keeps_nothing_of_a_failed_build(self):
        self.settings["NVRTC_LOG"] = self.folder
        process = self.start()
        self.assertIn("NVRTC could not build a kernel", process.communicate()[1])
        self.assertEqual((process.returncode, list(self.cache.iterdir())), (1, []))

    def test_loads_nothing_that_others_can_write(self):
        self.finish(self.start(umask=0))
        self.assertEqual(self.count_builds(), 0)
        entry = next(self.cache.iterdir())
        entry.chmod(0o666)
        self.assertEqual((self.count_builds(), entry.stat().st_mode & 0o22), (1, 0))

        for folder, mode in [(self.cache, 0o1777), (self.folder, 0o777)]:
            folder.chmod(mode)
            output, errors = self.start().communicate()
            folder.chmod(0o700)
            self.assertIn(f"other users can write to '{folder.resolve()}'", errors)
            self.assertEqual(output, RESULT)
            self.assertEqual(len(self.log.read_text().splitlines()), CUBINS)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_loads_nothing_that_another_user_owns(self):
        self.finish(self.start())
        entry = next(self.cache.iterdir())
        os.chown(entry, 12345, -1)
        self.assertEqual((self.count_builds(), entry.stat().st_uid), (1, 0))


unittest.main(argv=sys.argv[:1])
