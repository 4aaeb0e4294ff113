# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %S/Inputs %cxx
"""The cuda target is available only with an NVRTC and a driver that can serve it."""

import ctypes
import os
import sys
from pathlib import Path

import fake_gpu
import steps

inputs = Path(sys.argv[1])
program = inputs / "negate.mlir"
usable = os.environ | fake_gpu.install(Path.cwd(), sys.argv[2])


def can_load(library):
    try:
        return ctypes.CDLL(library)
    except OSError:
        return None


def choose_target(env):
    steps.run("compile", program, "-o", "app", env=env)
    return steps.run("inspect", "app").stdout.split("target:")[1].split()[0]


for change in [{}, {"NVRTC_RELEASE": "12.10"}, {"DRIVER_VERSION": "13000"}]:
    assert choose_target(usable | change) == "cuda", change

unusable = [
    ({"NVRTC_RELEASE": "12.2"}, "NVRTC is from CUDA 12.2, but 12.3 or later is needed"),
    ({"DRIVER_VERSION": "12020"}, "driver is for CUDA 12.2, but 12.3 or later"),
    ({"CAPABILITY": "70"}, "compute capability 7.5 or later"),
    ({"CAPABILITY": "88"}, "cannot build for this GPU, sm_88"),
]
installed = ("libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so.12")
if not any(map(can_load, installed)):
    unusable.append(({"WEFT_NVRTC_PATH": ""}, "NVRTC was not found"))

for change, words in unusable:
    assert choose_target(usable | change) != "cuda", change
    flags = [f"--input={inputs}/x.csv", "--target=cuda"]
    steps.refused(["cuda cannot run here", words], program, *flags, env=usable | change)
