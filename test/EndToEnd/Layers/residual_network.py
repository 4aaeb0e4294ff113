# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s
"""A small residual network, calibrated and run encrypted in separate steps."""

import subprocess
from pathlib import Path

import numpy as np
from networks import Network

BITS = 6
random = np.random.default_rng(1)
network = Network(random, random.uniform(-1, 1, (65, 2, 8, 8)))
y = network.relu(network.normalize(network.convolve(network.input, 2)))
y = network.residual_block(y, 4, 2, network.silu)
y = network.dense(network.pool(y), 3)
Path("network.mlir").write_text(network.write(y))
np.save("x.npy", network.input.data[0])
np.save("cal.npy", network.input.data[1:])

for step in (
    f"compile network.mlir --secret=0 --precision={BITS} --calibrate=cal.npy -o app",
    "keygen app --security=none --secret-key=sk --eval-keys=ek",
    "encrypt app --security=none --key=sk --input=x.npy -o in",
    "eval app --eval-keys=ek --input=in -o out",
    "decrypt app --secret-key=sk --input=out --output=y.npy",
):
    options = ["--security=none", "--pipeline-options=packing=layers log-n=11"]
    words = step.split() + options * step.startswith("compile")
    subprocess.run(["he-run", *words], check=True)
np.testing.assert_allclose(np.load("y.npy"), y.data[0], rtol=0, atol=2.0**-BITS)
