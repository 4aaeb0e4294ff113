# REQUIRES: avx2, gcc
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s %every-kernel avx2 emitted.cpp \
# RUN:   g++ -O1 -mavx2 -mfma -I%include -L%tools/../lib
"""he-run, with no compiler on its PATH, gives the very ciphertext of emitted code.

emitted.py FILE TARGET SOURCE COMPILER...
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import steps

program, target, source, *compiler = sys.argv[1:]
options = "--pipeline-options=chain=sliding dnum=2"
app = steps.App("app", Path(program), f"--target={target}", options)
app.encrypt([np.array([0.5, -1, 0.25, 1]), np.array([0.5j, -0.5, 0.25, 0.75])])

subprocess.run(["he-translate", "app", f"--emit-{target}", "-o", source], check=True)
main = Path(__file__).parent / "Inputs/evaluate.cpp"
libraries = ["-lWeftRuntime", "-lcrypto"]
subprocess.run([*compiler, "-std=c++20", "-I.", source, main, *libraries], check=True)
subprocess.run("./a.out", check=True)

# The first folder is that of Weft's tools.
os.environ["PATH"] = os.environ["PATH"].split(os.pathsep)[0]
app.eval("--input=in.ct", "-o", "out.ct")
assert Path("out.ct").read_bytes() == Path("emitted.ct").read_bytes()
