#!/usr/bin/env python3
"""Classify images under encryption, with a network that PyTorch has exported."""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# How many images' ciphertexts are on disk at once. Each batch loads the keys again.
BATCH = 250


def parse_flags() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="Other flags go to he-run compile.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("model", type=Path, help="an .mlir file, or an app that is already compiled")
    add("--data", type=Path, required=True, help="an .npz of images")
    add("--scores", type=Path, required=True, help="an .npy of clear scores")
    add("--images", type=int, default=1, help="how many to classify (default: 1)")
    add("--mean", type=float, nargs="+", default=[0.485, 0.456, 0.406])
    add("--deviation", type=float, nargs="+", default=[0.229, 0.224, 0.225])
    add("--agreement", type=float, default=0.99, help="default: 0.99")
    add("--compile-to", type=Path, metavar="APP", help="only compile, to this folder")
    add("--target", help="as for he-run")
    add("--security", default="128", help="as for he-run")
    add("--repeat", type=int, default=1, help="evaluations to time (default: 1)")
    add("--json", type=Path, help="write the figures to this file")
    add("--he-run", default="he-run", metavar="PATH", help="default: the one on PATH")
    flags, others = parser.parse_known_args()
    if flags.model.is_dir() and (others or flags.compile_to):
        parser.error(f"{flags.model} is already compiled")
    if not 0 < flags.agreement < 1:
        parser.error("--agreement must be above 0 and below 1")
    return flags, others


def load_images(flags: argparse.Namespace, name: str) -> Array:
    """Normalized images, each a batch of one with its channels first."""
    with np.load(flags.data) as data:
        if name not in data or data[name].ndim != 4 or data[name].dtype != np.uint8:
            sys.exit(f"error: {flags.data} needs {name}, as N x H x W x C bytes")
        pixels = (data[name] / 255 - flags.mean) / flags.deviation
    return np.asarray(pixels.transpose(0, 3, 1, 2)[:, None])


def run(
    flags: argparse.Namespace, *words: str | Path, may_refuse: bool = False
) -> bool:
    """Runs a step of he-run. Gives False if it refuses, which it says itself."""
    status = subprocess.run([flags.he_run, *words], check=False).returncode
    if status != 0 and not (status == 1 and may_refuse):
        sys.exit(f"error: he-run {words[0]} ended with status {status}")
    return status == 0


def compile_model(flags: argparse.Namespace, others: list[str], app: Path) -> None:
    """Calibrates on the training images alone."""
    with tempfile.TemporaryDirectory() as folder:
        samples = Path(folder, "samples.npy")
        np.save(samples, load_images(flags, "train_images"))
        options = ["--secret=0", f"--calibrate={samples}", *others]
        options += [f"--agreement={flags.agreement}", f"--security={flags.security}"]
        options += [f"--target={flags.target}"] if flags.target else []
        run(flags, "compile", flags.model, *options, "-o", app)


class Deployment:
    """A client and a server, with one set of keys in `folder`."""

    def __init__(self, flags: argparse.Namespace, app: Path, folder: Path) -> None:
        self.flags, self.app, self.folder = flags, app, folder
        self.secret, self.keys = folder / "my.sk", folder / "my.ek"
        self.report = folder / "report.json"
        self.security = f"--security={flags.security}"
        files = [f"--secret-key={self.secret}", f"--eval-keys={self.keys}"]
        run(flags, "keygen", app, self.security, *files)

    def encrypt(self, path: Path, image: Array) -> bool:
        np.save(f"{path}.npy", image)
        files = [f"--key={self.secret}", f"--input={path}.npy", f"-o={path}.in"]
        words = ["encrypt", str(self.app), self.security, *files]
        return run(self.flags, *words, may_refuse=True)

    def evaluate(self, paths: list[Path]) -> None:
        """The first call also times its first image."""
        words = [f"--eval-keys={self.keys}"]
        words += [f"--target={self.flags.target}"] if self.flags.target else []
        if not self.report.exists():
            words += [f"--report={self.report}", f"--repeat={self.flags.repeat}"]
        for path in paths:
            words += [f"--input={path}.in", f"-o={path}.out"]
        run(self.flags, "eval", self.app, *words)

    def decrypt(self, path: Path) -> Array | None:
        files = [f"--secret-key={self.secret}", f"--input={path}.out"]
        if run(self.flags, "decrypt", *files, f"-o={path}.npy", may_refuse=True):
            return np.asarray(np.load(f"{path}.npy").ravel())
        return None

    def classify(self, images: Array) -> list[Array | None]:
        """The scores of each image, or None where a step refuses it."""
        with (
            tempfile.TemporaryDirectory(dir=self.folder) as batch,
            ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
        ):
            paths = [Path(batch, str(index)) for index in range(len(images))]
            accepted = list(pool.map(self.encrypt, paths, images))
            sent = [path for path, ok in zip(paths, accepted, strict=True) if ok]
            if sent:
                self.evaluate(sent)
            scores = dict(zip(sent, pool.map(self.decrypt, sent), strict=True))
        return [scores.get(path) for path in paths]


def count_allowed_misses(images: int, agreement: float) -> int:
    """The misses that are expected, and 1.645 deviations more: 15 of 1,000 at 0.99."""
    expected = images * (1 - agreement)
    return math.floor(expected + 1.645 * math.sqrt(expected * agreement))


def main() -> None:
    flags, others = parse_flags()
    if flags.compile_to:
        compile_model(flags, others, flags.compile_to)
        return
    images, clear = load_images(flags, "test_images"), np.load(flags.scores)
    if not 1 <= flags.images <= (most := min(len(images), len(clear))):
        sys.exit(f"error: --images must be from 1 to {most}")
    images, clear = images[: flags.images], clear[: flags.images]

    with tempfile.TemporaryDirectory() as name:
        app = flags.model if flags.model.is_dir() else Path(name, "app")
        if app != flags.model:
            compile_model(flags, others, app)
        deployment = Deployment(flags, app, Path(name))
        results = [
            scores
            for first in range(0, len(images), BATCH)
            for scores in deployment.classify(images[first : first + BATCH])
        ]
        # The first image is the one that is timed, so its result must be checked.
        if results[0] is None:
            sys.exit("error: the first image was refused")
        report = json.loads(deployment.report.read_text())
        key_bytes = deployment.keys.stat().st_size

    pairs = [
        (got, wanted.ravel())
        for got, wanted in zip(results, clear, strict=True)
        if got is not None
    ]
    agreed = sum(int(got.argmax() == wanted.argmax()) for got, wanted in pairs)
    error = max(float(np.abs(got - wanted).max()) for got, wanted in pairs)
    refused = len(images) - len(pairs)
    print(f"{agreed} of {len(images)} have the clear model's class, {refused} refused")
    print(f"largest error of a score: {error:.3g}")
    print(f"one image: {report['eval_ms']:.4g} ms on {report['target']}")
    print(f"keys: {key_bytes / 1e9:.3g} GB")
    if len(images) - agreed > count_allowed_misses(len(images), flags.agreement):
        sys.exit(f"error: {agreed} of {len(images)} is too few for {flags.agreement}")
    if flags.json:
        figures = {"images": len(images), "agreed": agreed, "refused": refused}
        sizes = {"largest_error": error, "key_bytes": key_bytes, "report": report}
        flags.json.write_text(json.dumps(figures | sizes, indent=2) + "\n")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as failure:
        sys.exit(f"error: {failure}")
