# REQUIRES: gpu, nvrtc
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %S/Inputs/mixed.mlir
"""Keys made on a CPU serve a GPU, which gives the reference's very ciphertext."""

import sys
from pathlib import Path

import numpy as np
import steps

app = steps.App("app", Path(sys.argv[1]), "--target=cuda")
x, w, y = np.array([0.5, -1, 0.25]), np.array([2, 1, 0.5]), np.array([4, 1, 2.0])
public = steps.save("public-input", [w])
app.encrypt([x, y])
app.eval("--input=in.ct", "-o", "out.ct", "--input=in.ct", "-o", "second.ct", *public)
app.eval("--input=in.ct", "-o", "reference.ct", "--target=reference", *public)
assert len({Path(f"{n}.ct").read_bytes() for n in ("out", "second", "reference")}) == 1
steps.assert_close(app.decrypt(2)[0][1:], [np.array((w * x) @ y)])
