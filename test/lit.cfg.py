"""The compiler's tests: `lit build/test`, or one file or folder under it.

--param tools=PREFIX/bin   test an installation instead of the build tree
--param programs=N         run N random programs of each kind
"""

import ctypes
import os
import shlex
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import lit.formats

if not hasattr(config, "build_dir"):
    lit_config.fatal("run lit on the build tree's test folder, such as build/test")

source = Path(__file__).resolve().parent
config.name = "Weft"
config.test_format = lit.formats.ShTest(execute_external=False)
config.test_source_root = str(source)
config.suffixes = [".mlir", ".py", ".test"]
config.excludes = ["Inputs", "Support", "lit.cfg.py"]


def succeeds(*command):
    found = shutil.which(command[0])
    return found and subprocess.run(command, capture_output=True).returncode == 0


def has_nvrtc(major):
    """Looks where he-run does."""
    chosen = os.environ.get("WEFT_NVRTC_PATH", "").split(":")
    for folder in [*chosen, "", "/usr/local/cuda/lib64"]:
        with suppress(OSError):
            return ctypes.CDLL(os.path.join(folder, f"libnvrtc.so.{major}"))
    return None


tools = Path(lit_config.params.get("tools", Path(config.build_dir, "bin"))).resolve()
llvm = Path(config.llvm_tools_dir)
# conda keeps FileCheck and its companions in libexec.
folders = [tools, llvm, llvm.parent / "libexec/llvm", config.environment["PATH"]]
path = os.pathsep.join(map(str, folders))
for tool in ("he-opt", "he-run", "he-translate", "FileCheck", "not", "split-file"):
    if not shutil.which(tool, path=path):
        lit_config.fatal(f"cannot find {tool} in {path}")
if not succeeds(config.python, "-c", "import numpy"):
    lit_config.fatal(f"{config.python} lacks numpy; run scripts/setup --tests")

config.environment.update(
    PATH=path,
    PYTHONPATH=str(source / "Support"),
    PYTHONDONTWRITEBYTECODE="1",
    WEFT_CACHE_DIR=str(Path(config.test_exec_root, "cache")),
    # Tests already run side by side, where spinning barriers are very slow.
    OMP_NUM_THREADS="1",
    OPENBLAS_NUM_THREADS="1",
)
for variable in ("CUDA_VISIBLE_DEVICES", "GLIBC_TUNABLES", "WEFT_NVRTC_PATH"):
    if variable in os.environ:
        config.environment[variable] = os.environ[variable]

cpuinfo = Path("/proc/cpuinfo")
cpu = set(cpuinfo.read_text().split()) if cpuinfo.exists() else set()
nvcc = shutil.which(config.nvcc) or shutil.which("nvcc")
features = {
    "x86": "sse2" in cpu,
    "avx2": {"avx2", "fma"} <= cpu,
    "avx512": {"avx512f", "avx512dq", "avx512vl", "avx512bw"} <= cpu,
    "ifma": "avx512ifma" in cpu,
    "gcc": shutil.which("g++"),
    "nvcc": nvcc,
    "nvrtc": any(map(has_nvrtc, (12, 13))),
    "gpu": succeeds("nvidia-smi", "-L"),
}
config.available_features.update(name for name, has in features.items() if has)
if nvcc:
    # CMake and the benchmarks' probes find nvcc by this.
    config.environment["CUDACXX"] = nvcc

install = [config.cmake, "--install", config.build_dir, "--prefix"]
if "tools" in lit_config.params:
    install = [config.cmake, "-E", "copy_directory", tools.parent]

# lit's own %p and %t are replaced after these.
for name, words in {
    "%check-run": [config.python, source / "Support/check_run.py"],
    "%refused": [config.python, source / "Support/refused.py"],
    "%python": [config.python],
    "%programs": [lit_config.params.get("programs", 20)],
    "%install-to": install,
    "%cxx": [config.cxx],
    "%nvcc": [nvcc],
    "%include": [tools.parent / "include"],
    "%tools": [tools],
    "%bench": [source.parent / "bench"],
    "%examples": [source.parent / "examples"],
    "%every-kernel": [source / "EndToEnd/Targets/every-kernel.mlir"],
}.items():
    config.substitutions.append((name, shlex.join(map(str, words))))
config.substitutions.append(
    ("%verify", "he-opt --split-input-file --verify-diagnostics")
)
