"""Builds and runs the programs in probes/: a target's ceilings, and its NTT alone."""

import json
import os
import shutil
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT, Failure, call

# The flags with which weft_add_program builds emitted code.
AVX2 = ["-mavx2", "-mfma", "-mbmi2"]
CPU_FLAGS = {
    "portable": [],
    "avx2": AVX2,
    "avx512": [*AVX2, "-mavx512f", "-mavx512dq", "-mavx512vl", "-mavx512bw"],
}
TARGETS = ["cuda", *CPU_FLAGS]

# What the engines need of the runtime, under runtime/lib.
ENGINE = [
    "contract/NumberTheory.cpp",
    "engine/CarryTable.cpp",
    "engine/Engine.cpp",
    "engine/Linker.cpp",
]
CPU_ENGINE = ["engine/Team.cpp", "support/Interrupt.cpp", "support/Parallel.cpp"]
CUDA_ENGINE = ["cuda/Driver.cpp", "cuda/GraphEngine.cpp"]


def get_compile_command(target: str) -> list[str]:
    flags = ["-std=c++20", "-O2", f"-I{ROOT / 'runtime/include'}"]
    if target == "cuda":
        nvcc = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
        return [os.environ.get("CUDACXX") or nvcc, *flags, "-arch=native"]
    flags += ["-fopenmp", *CPU_FLAGS[target]]
    if target == "avx512" and "avx512ifma" in Path("/proc/cpuinfo").read_text():
        flags.append("-mavx512ifma")
    return [os.environ.get("CXX") or "g++", *flags]


class Probe:
    def __init__(self, name: str, target: str, *others: Path) -> None:
        suffix = "Cuda.cu" if target == "cuda" else "Cpu.cpp"
        self.sources = [ROOT / "bench/probes" / (name + suffix), *others]
        self.target = target
        self.folder = tempfile.TemporaryDirectory()
        self.program = Path(self.folder.name, name)

    def build(self) -> None:
        if self.target not in TARGETS:
            raise Failure(f"the target {self.target} runs no kernels")
        if not self.program.exists():
            call([*get_compile_command(self.target), *self.sources, "-o", self.program])

    def run(self, threads: int) -> Any:
        self.build()
        return json.loads(call([self.program], OMP_NUM_THREADS=str(threads)))


@dataclass(frozen=True)
class Transforms:
    """Microseconds for a limb of N = 2^16, on one thread or on the whole GPU."""

    arithmetic: str
    forward: float
    inverse: float
    butterflies: float


def count_butterflies(log_n: int) -> int:
    return log_n << (log_n - 1)


class Probes:
    def __init__(self, target: str) -> None:
        self.ceilings = Probe("Ceilings", target)
        names = ENGINE + (CUDA_ENGINE if target == "cuda" else CPU_ENGINE)
        self.ntt = Probe("Ntt", target, *(ROOT / "runtime/lib" / n for n in names))

    def time_transforms(self, rounds: int) -> Transforms:
        """Each round takes the ceiling just before the transforms."""
        times = []
        for _ in range(rounds):
            rates, ntt = self.ceilings.run(threads=1), self.ntt.run(threads=1)
            rate = rates[ntt["arithmetic"]]["butterflies"]
            ceiling = count_butterflies(ntt["log_n"]) / rate
            times.append((ntt["forward"], ntt["inverse"], ceiling))
        medians = (1e6 * statistics.median(each) for each in zip(*times, strict=True))
        return Transforms(ntt["arithmetic"], *medians)
