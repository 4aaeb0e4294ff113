# RUN: %python %s %cxx
"""A program that would not fit is refused, with a bound that makes it fit."""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import fake_gpu

LIMIT = 1_000_000_000
OPTIONS = "log-n=17 bsgs=false hoist=false batch=false"
CT = "!ckks.ct<1024>"
# Each rotation has a key of its own, which covers the levels of the squares.
STEPS = []
for k in range(1, 61):
    last = len(STEPS)
    STEPS += [f"ckks.rotate %0 by {k}", f"ckks.add %{last}, %{last + 1}"]
STEPS += [f"ckks.mul %{i}, %{i}" for i in range(len(STEPS), len(STEPS) + 6)]
PROGRAM = "\n".join(
    [
        f"func.func @main(%0: {CT} {{he.range = [-0.015, 0.015]}}) -> {CT} {{",
        *(f"  %{i + 1} = {step} : {CT}" for i, step in enumerate(STEPS)),
        f"  return %{len(STEPS)} : {CT}",
        "}",
    ]
)
NEGATION = f"""
func.func @main(%x: {CT} {{he.range = [-1.0, 1.0]}}) -> {CT} {{
  %y = ckks.negate %x : {CT}
  return %y : {CT}
}}"""
# Shows he-run the files in the current folder in place of the kernel's.
FAKE_PROC = """
#include <dlfcn.h>
#include <cstring>
#include <initializer_list>
extern "C" int open(const char *path, int flags, unsigned mode) {
  for (const char *name : {"cgroup", "mountinfo"})
    if (!std::strncmp(path, "/proc/self/", 11) && !std::strcmp(path + 11, name))
      path = name;
  return reinterpret_cast<decltype(&open)>(dlsym(RTLD_NEXT, "open"))(path, flags, mode);
}
"""


class MemoryTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "program.mlir").write_text(PROGRAM)
        (self.folder / "x.csv").write_text("0.01\n" * 1024)

    def call(self, target, option="", limit=None, **settings):
        settings |= {"MALLOC_ARENA_MAX": "1"}
        command = ["he-run", "program.mlir", "--input=x.csv", f"--target={target}"]
        return subprocess.run(
            [*command, f"--pipeline-options={OPTIONS} {option}"],
            cwd=self.folder,
            env=os.environ | settings,
            preexec_fn=limit
            and (lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit))),
            capture_output=True,
            text=True,
        )

    def refusal(self, *arguments, **conditions):
        done = self.call(*arguments, **conditions)
        self.assertEqual(done.returncode, 1, done.stderr)
        return done.stderr

    def follow_advice(self, target, where, **conditions):
        message = self.refusal(target, **conditions)
        found = re.search(
            r"error: the program needs ([\d.]+) MB: keys .*, plaintexts .*, arena .*"
            rf"only ([\d.]+) MB is free for it {where}.*=(max-key-bytes=\d+)",
            message,
        )
        self.assertTrue(found, message)
        self.assertGreater(float(found[1]), float(found[2]))
        self.assertLessEqual(float(found[2]), LIMIT / 1e6)
        return self.call(target, found[3], **conditions)

    def test_address_space(self):
        where = "within the limit on address space"
        done = self.follow_advice("portable", where, limit=LIMIT)
        self.assertNotIn("is free for it", done.stderr)
        self.assertIn("ulimit -v", self.refusal("reference", limit=LIMIT // 2))

    def test_cgroups(self):
        library = self.folder / "proc.so"
        command = [sys.argv[1], "-shared", "-fPIC", "-xc++", "-", "-o", library]
        subprocess.run(command, input=FAKE_PROC, text=True, check=True)
        version2 = ("0::/a/b", "cgroup2 none rw")
        together = ("3:cpu,memory:/a/b", "cgroup none rw,cpu,memory")
        for index, ((group, source), root, limit) in enumerate(
            [
                (version2, "/", "a/b/memory.max"),
                (version2, "/", "a/memory.high"),
                (together, "/", "memory.limit_in_bytes"),
                (together, "/a", "b/memory.limit_in_bytes"),
            ]
        ):
            mount = self.folder / f"mount{index}"
            (mount / limit).parent.mkdir(parents=True)
            (mount / limit).with_name("memory.max").write_text("max\n")
            (mount / limit).write_text(f"{LIMIT}\n")
            (self.folder / "cgroup").write_text(f"{group}\n")
            (self.folder / "mountinfo").write_text(
                f"9 1 0:9 {root} {mount} rw shared:4 - {source}\n"
            )
            message = self.refusal("portable", LD_PRELOAD=str(library))
            self.assertIn("within the cgroup's memory limit", message, limit)

    def test_gpu(self):
        """A program that passes the check stops at NVRTC, which is made to fail."""
        driver = fake_gpu.install(self.folder, sys.argv[1]) | {"NVRTC_LOG": self.folder}
        driver["FREE_BYTES"] = str(LIMIT)
        done = self.follow_advice("cuda", "on the GPU", **driver)
        self.assertIn("could not build", done.stderr)
        hopeless = self.refusal("cuda", **driver | {"FREE_BYTES": "1000"})
        self.assertIn("not be enough", hopeless)

    def test_gpu_bytes(self):
        """The report has what the driver says is in use."""
        (self.folder / "program.mlir").write_text(NEGATION)
        (self.folder / "x.csv").write_text("0\n" * 1024)
        settings = fake_gpu.install(self.folder, sys.argv[1])
        settings["FREE_BYTES"] = str(2**40 - 12345678)
        command = ["he-run", "program.mlir", "--input=x.csv", "--output=y.csv"]
        command += ["--target=cuda", "--report=report.json"]
        subprocess.run(command, cwd=self.folder, env=os.environ | settings, check=True)
        report = json.loads((self.folder / "report.json").read_text())
        self.assertEqual(report["gpu_bytes"], 12345678)


unittest.main(argv=sys.argv[:1])
