# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Under encryption, a tie refuses an index only if it changes that index."""

import numpy as np
import steps

SOURCE = """
!v = tensor<4xf64>
func.func @main(%x: !v {secret.secret, he.range = [0.0, 1.0]}) -> tensor<1xi64> {
  %y = he.argsort %x dimension 0 descending : !v -> tensor<1xi64>
  return %y : tensor<1xi64>
}"""
app = steps.App(
    "app",
    SOURCE,
    "--precision=4",
    "--security=none",
    "--pipeline-options=log-n=10",
)
app.check([np.array([0.25, 0.25, 1, 0.25])], [np.array([2])])
for x in [1, 1, 0, 0], [0, 0.5, 0.5, 0.5], [0, 0, 0, 0], [0, 0.5, 0.5 + 1e-9, 0]:
    app.encrypt([np.array(x, float)])
    app.eval("--input=in.ct", "-o", "out.ct")
    steps.refused(["tie"], "decrypt", f"--secret-key={app.sk}", "--input=out.ct")
