# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %examples/08_resnet/classify.py
"""The ResNet example classifies with a small seeded network, encrypted."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from networks import Network

TESTS = 4
random = np.random.default_rng(2)
# Each image has its own colour, so that the classes differ.
colours = random.integers(0, 192, (200 + TESTS, 1, 1, 3))
pixels = (colours + random.integers(0, 64, (200 + TESTS, 8, 8, 3))).astype(np.uint8)
np.savez("data.npz", test_images=pixels[:TESTS], train_images=pixels[TESTS:])

network = Network(random, (pixels / 255 * 2 - 1).transpose(0, 3, 1, 2))
y = network.relu(network.normalize(network.convolve(network.input, 4)))
y = network.residual_block(y, 8, 2, network.silu)
y = network.dense(network.pool(y), 3)
y = network.add(y, network.constant(-y.data[TESTS:].mean(axis=0)))
Path("network.mlir").write_text(network.write(y))


def classify(model, scores, *flags):
    np.save("scores.npy", scores)
    common = ["--data=data.npz", "--scores=scores.npy", "--mean=0.5", "--deviation=0.5"]
    common += ["--target=reference", "--security=none", "--agreement=0.95"]
    command = [sys.executable, sys.argv[1], model, *common, *flags]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True)


clear = y.data[:TESTS]
assert len(set(clear.argmax(axis=1))) > 1, clear
result = classify(
    "network.mlir", clear, "--compile-to=app", "--pipeline-options=log-n=10"
)
assert result.returncode == 0, result.stderr
result = classify("app", clear, f"--images={TESTS}", "--json=figures.json")
assert result.returncode == 0, result.stderr
figures = json.loads(Path("figures.json").read_text())
assert (figures["agreed"], figures["refused"]) == (TESTS, 0), figures
assert 0 < figures["largest_error"] < 0.1 * np.abs(clear).max(), figures
assert figures["report"]["eval_ms"] > 0 and figures["report"]["log_n"] == 10, figures

result = classify("app", -clear)
assert result.returncode == 1 and "0 of 1 is too few" in result.stderr, result.stderr
