"""Stand-ins for a GPU's driver and for NVRTC. Every result of theirs is zero."""

import os
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUNTIME = HERE.parents[1] / "runtime"


def build(cxx, text, library):
    flags = ["-std=c++20", "-shared", "-fPIC", f"-I{RUNTIME / 'include'}"]
    command = [cxx, *flags, "-xc++", "-", "-o", library]
    subprocess.run(command, input=text, text=True, check=True)


def install_driver(folder, cxx):
    """Returns the variables that select the stand-in, and that describe it."""
    text = (HERE / "FakeDriver.cpp").read_text()
    # The engine's other calls do nothing, and succeed.
    for name in re.findall(r'"(cu\w+)"', (RUNTIME / "lib/cuda/Driver.h").read_text()):
        if f" {name}(" not in text:
            text += f'extern "C" int {name}() {{ return {int("Error" in name)}; }}\n'
    build(cxx, text, folder / "libcuda.so.1")
    return {
        "LD_LIBRARY_PATH": str(folder),
        "DRIVER_VERSION": "13000",
        "CAPABILITY": "90",
        "FREE_BYTES": str(2**39),
    }


def install(folder, cxx):
    """The same, for both. The cache is apart, so that no real GPU gets its cubins."""
    nvrtc = folder / "nvrtc"
    nvrtc.mkdir()
    build(cxx, (HERE / "FakeNvrtc.cpp").read_text(), nvrtc / "libnvrtc.so.12")
    return install_driver(folder, cxx) | {
        "DRIVER_VERSION": "12030",
        "WEFT_NVRTC_PATH": f"{folder / 'absent'}:{nvrtc}",
        "WEFT_CACHE_DIR": str(folder / "cache"),
        "NVRTC_RELEASE": "12.3",
        "NVRTC_LOG": os.devnull,
    }
