# RUN: %python %s %bench %S/Inputs/he-run
"""What bench/run makes of the reports of he-run and of a peer, both stood in for."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BENCH, STAND_IN = sys.argv[1:]

# Only the sizes of the moduli matter here.
SET_S = {
    "log_n": 16,
    "q": [2**1210],
    "p": [2**450],
    "dnum": 3,
    "levels": 23,
    "input_log_q": [1210, 1210],
    "counts": {"key_switches": 1, "bootstraps": 0, "launches": 9},
    "eval_ms": 2.0,
    "precision_bits": 36.0,
}
SET_C = SET_S | {"log_n": 14, "q": [2**388], "p": [2**50], "input_log_q": [388, 388]}
BOOTSTRAP = SET_S | {
    "q": [2**1373],
    "p": [2**374],
    "bootstrapping": {"levels_left": 13},
    "counts": {"key_switches": 98, "bootstraps": 1, "launches": 435},
    "precision_bits": 20.5,
    "gpu_bytes": 6_120_000_000,
}

HEAX_A = SET_S | {
    "log_n": 12,
    "word": 64,
    "q": [2**36, 2**36],
    "p": [2**37],
    "levels": 1,
    "input_log_q": [72, 72],
    "counts": {"key_switches": 512, "bootstraps": 0, "launches": 6},
    "eval_ms": 0.512,
}
HEAX_A_STREAM = HEAX_A | {
    "counts": HEAX_A["counts"] | {"key_switches": 64},
    "stream_ms": 0.512,
}
# As a compiler, it makes a probe of the link.
NVCC = """#!/bin/sh
for last; do :; done
echo '#!/bin/sh
echo {\\"to_device\\": 52.4288e9, \\"to_host\\": 50e9, \\
  \\"to_device_with_half_back\\": 37.888e9}' > "$last"
chmod +x "$last"
"""

# It multiplies in the clear, and is off by ERROR.
OPENFHE = """
import os, pathlib
from unittest.mock import MagicMock

CCParamsCKKSRNS = ScalingTechnique = PKESchemeFeature = MagicMock()

def GenCryptoContext(parameters):
    with pathlib.Path(__file__).with_name("calls").open("a") as calls:
        calls.write("OpenFHE\\n")
    error = float(os.environ.get("ERROR", 1e-9))
    context = MagicMock()
    context.MakeCKKSPackedPlaintext = list
    context.Encrypt = lambda key, values: values
    context.EvalMult = lambda x, y: [a * b + error for a, b in zip(x, y)]
    context.Decrypt = lambda z, key: MagicMock(GetRealPackedValue=lambda: z)
    return context
"""


class JudgeTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copy(STAND_IN, self.folder)
        (self.folder / "openfhe.py").write_text(OPENFHE)

    def run_rows(self, reports, *flags, target="avx2", **settings):
        (self.folder / "reports").write_text("\n".join(map(json.dumps, reports)))
        (self.folder / "rows.json").write_text('["from an earlier run"]')
        command = [sys.executable, f"{BENCH}/run", f"--bin={self.folder}", *flags]
        command += [f"--target={target}", "--repeat=1", "--json=rows.json"]
        done = subprocess.run(
            [*command, "--data=data.json"],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.folder)} | settings,
            capture_output=True,
            text=True,
        )
        return done, json.loads((self.folder / "rows.json").read_text())

    def check_refused(self, name, report, reason, *flags, **settings):
        done, rows = self.run_rows([report], f"--only={name}", *flags, **settings)
        self.assertEqual((done.returncode, rows), (1, []), done.stderr)
        self.assertRegex(done.stderr, f"^error: .*{reason}")
        self.assertNotIn(name, done.stdout)

    def test_refusals(self):
        unswitched = SET_S["counts"] | {"key_switches": 0}
        for name, report, reason in [
            ("S/multiply", SET_S | {"precision_bits": 3.0}, "kept 3.0 bits"),
            ("S/multiply", SET_S | {"precision_bits": 33.0}, "kept 33.0 bits"),
            ("S/multiply", SET_S | {"log_n": 15}, r"N is 2\^15"),
            ("S/multiply", SET_S | {"input_log_q": [1210, 1160]}, "log Q is 1160"),
            ("S/multiply", SET_S | {"levels": 22}, "22 levels"),
            ("S/multiply", SET_S | {"p": [2**538]}, "log PQ is 1748"),
            ("S/multiply", SET_S | {"counts": unswitched}, "0 key_switches"),
            ("C/multiply", SET_C | {"p": [2**51]}, "log PQ is 439"),
            ("G/bootstrap", BOOTSTRAP | {"precision_bits": 19.8}, "19.3 bits"),
            ("G/bootstrap", BOOTSTRAP | {"q": [2**1372]}, "log Q is 1372"),
            (
                "G/bootstrap",
                BOOTSTRAP | {"bootstrapping": {"levels_left": 12}},
                "12 levels",
            ),
        ]:
            with self.subTest(reason):
                self.check_refused(name, report, reason, "--no-peers")

    def test_a_failure_spares_other_rows(self):
        reports = [SET_C, SET_C | {"precision_bits": 0}, SET_S, SET_S]
        flags = ["--rounds=2", "--no-peers", "--only", "C/multiply", "S/multiply"]
        done, rows = self.run_rows(reports, *flags)
        self.assertEqual(done.returncode, 1)
        self.assertEqual([row["name"] for row in rows], ["S/multiply"])

    def test_rounds_alternate(self):
        figures = [(9.0, 37.0), (1.0, 35.0), (3.0, 36.0)]
        reports = [SET_S | {"eval_ms": ms, "precision_bits": b} for ms, b in figures]
        done, rows = self.run_rows(reports, "--only=S/multiply", "--rounds=3")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(
            rows, [{"name": "S/multiply", "target": "avx2", "ms": 3.0, "bits": 35.0}]
        )
        calls = (self.folder / "calls").read_text().split()
        self.assertEqual(calls, ["Weft", "OpenFHE"] * 3)
        self.assertRegex(done.stdout, r"3 ms, 1 thread .* OpenFHE \S+ ms, 1 thread")

    def test_a_peer_is_checked_too(self):
        self.check_refused("S/multiply", SET_S, "OpenFHE's product kept", ERROR="0.1")
        self.check_refused("S/multiply", SET_S, "threads, not 2", OMP_NUM_THREADS="2")

    def test_gpu_memory(self):
        done, _ = self.run_rows([BOOTSTRAP], "--only=G/bootstrap", target="cuda")
        self.assertIn("| Cheddar 23.6 ms, stated | 11.80x |", done.stdout)
        self.assertIn("| 6.12 GB |  | Cheddar 7.4 GB, stated |", done.stdout)

    def test_rates(self):
        nvcc = self.folder / "nvcc"
        nvcc.write_text(NVCC)
        nvcc.chmod(0o755)
        done, _ = self.run_rows(
            [HEAX_A, HEAX_A_STREAM], "--only=heax-a/*", target="cuda", CUDACXX=str(nvcc)
        )
        self.assertIn(
            "1,000,000 a second | 36.0 bits | HEAX 97,656 a second, stated | 10.24x",
            done.stdout,
        )
        self.assertRegex(done.stdout, r"125,000 a .* allows 200,000 a second \| 62% of")
        self.assertIn("the link is 50% busy", done.stdout)
        self.check_refused("heax-a/host", HEAX_A, "512 key_switches, not 2")

    def test_chart_reads_the_data(self):
        self.run_rows([BOOTSTRAP], "--only=G/bootstrap", target="cuda")
        command = [sys.executable, f"{BENCH}/chart.py", "data.json", "-o", "chart.svg"]
        subprocess.run(command, cwd=self.folder, check=True)
        self.assertIn(">11.80x<", (self.folder / "chart.svg").read_text())


unittest.main(argv=sys.argv[:1])
