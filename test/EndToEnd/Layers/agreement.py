# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s
"""A classifier compiled for an agreement keeps its classes on unseen inputs."""

import re
import subprocess
from pathlib import Path

import numpy as np
from networks import Network

SAMPLES, UNSEEN = 400, 256
random = np.random.default_rng(2)
network = Network(random, random.uniform(-1, 1, (SAMPLES + UNSEEN, 6)))
hidden = network.relu(network.dense(network.input, 16))
scores = network.dense(network.silu(network.dense(hidden, 8)), 4)
Path("network.mlir").write_text(network.write(scores))
np.save("samples.npy", network.input.data[:SAMPLES])
np.save("few.npy", network.input.data[:15])
np.save("unseen.npy", network.input.data[SAMPLES:])
np.save("one.npy", network.input.data[SAMPLES])
clear = scores.data[SAMPLES:]


def run(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True)


def report(options):
    done = run(f"he-opt network.mlir --he-report='secret=0 {options}' -o /dev/null")
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


HE_RUN = "he-run network.mlir --secret=0 --calibrate=samples.npy --check"
bounds = []
for agreement, packing in ((0.9, "auto"), (0.98, "auto"), (0.98, "elements")):
    options = f"agreement={agreement} packing={packing}"
    done = run(
        f"{HE_RUN} --target=simulate --pipeline-options='{options} instances={UNSEEN}' "
        "--input=unseen.npy --output=y.npy"
    )
    assert done.returncode == 0, done.stderr
    got = np.load("y.npy")
    share = np.mean(got.argmax(-1) == clear.argmax(-1))
    assert share >= agreement, (options, share)
    stated = report(f"calibrate=samples.npy {options}")
    bounds.append(float(re.search(r"agreement .* within ([0-9.e-]+)", stated)[1]))
    assert np.abs(got - clear).max() <= bounds[-1], stated
assert bounds[0] > bounds[1], bounds

done = run(
    f"{HE_RUN} --agreement=0.9 --target=reference --security=none --input=one.npy "
    "--pipeline-options=log-n=10 --output=y.npy"
)
assert done.returncode == 0, done.stderr
assert np.abs(np.load("y.npy") - clear[0]).max() <= bounds[0]

Path("one-class.mlir").write_text(network.write(network.dense(hidden, 1)))
for arguments, message in (
    ("network.mlir --agreement=0.9", "--agreement needs samples"),
    ("network.mlir --agreement=0.9 --calibrate=few.npy", "at least 16 samples"),
    ("network.mlir --agreement=99 --calibrate=samples.npy", "above 0 and below 1"),
    ("network.mlir --agreement=0 --calibrate=samples.npy", "above 0 and below 1"),
    ("network.mlir --agreement=0.9 --calibrate=samples.npy --precision=8", "not both"),
    ("one-class.mlir --agreement=0.9 --calibrate=samples.npy", "two or more classes"),
):
    done = run(f"he-run compile {arguments} --secret=0 -o app")
    assert done.returncode == 1 and message in done.stderr, (arguments, done.stderr)
