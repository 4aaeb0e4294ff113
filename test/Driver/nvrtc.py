# REQUIRES: nvrtc
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s %S/Inputs/layer.mlir %every-kernel %cxx
"""NVRTC builds every shape of kernel for each generation of GPU, and they load."""

import os
import re
import subprocess
import sys
from pathlib import Path

import fake_gpu
import numpy as np
import steps

small, every_kernel = map(Path, sys.argv[1:3])
driver = os.environ | fake_gpu.install_driver(Path.cwd(), sys.argv[3])
driver |= {"WEFT_CACHE_DIR": "cache", "PATH": os.environ["PATH"].split(os.pathsep)[0]}

shapes = set()
for capability, program, inputs, options in [
    # Carries, and an NTT of one tile.
    ("75", small, [3], "log-n=10 arithmetic=int64 representation=bigint"),
    # An NTT of two kernels.
    ("80", small, [3], "log-n=15 arithmetic=fp64"),
    # Clusters and tensor cores.
    ("90", every_kernel, [4, 4], "log-n=15 arithmetic=int32 chain=sliding dnum=2"),
]:
    flags = ["--target=cuda", "--security=none", f"--pipeline-options={options}"]
    app = steps.App(f"sm{capability}", program, *flags)
    app.encrypt([np.zeros(size) for size in inputs])
    command = ["eval", app.name, f"--eval-keys={app.ek}", "--input=in.ct", "-o", "out"]
    steps.run(*command, env=driver | {"CAPABILITY": capability})
    source = subprocess.check_output(
        ["he-translate", app.name, "--emit-cuda"], text=True
    )
    shapes |= set(re.findall(r"Shape::(\w+)", source))
assert shapes == {"Pointwise", "Forward", "Inverse", "Convert", "Carry"}, shapes

# A second run finds each cubin in the cache.
entries = {path: path.stat().st_ino for path in Path("cache").glob("*.cubin")}
steps.run(*command, env=driver)
assert entries == {path: path.stat().st_ino for path in Path("cache").glob("*.cubin")}
assert all(b"\n\x7fELF" in path.read_bytes() for path in entries) and entries
