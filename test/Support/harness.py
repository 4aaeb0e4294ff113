"""Runs he-run on arrays, and judges its results against numpy's."""

import json
import math
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

# The largest log2(PQ) from N = 2^10 up, in the Security Guidelines for
# Implementing Homomorphic Encryption (2024).
MODULUS_LIMITS = {
    128: [26, 53, 106, 214, 430, 868, 1747, 3523],
    192: [0, 36, 73, 147, 297, 597, 1199, 2411],
    256: [0, 27, 56, 114, 230, 462, 929, 1866],
}


@dataclass
class Run:
    results: list
    report: dict
    stderr: str


def rotate(x, offset):
    return np.roll(x, -offset)


def transform(x, diagonals, offsets):
    return sum(d * rotate(x, k) for d, k in zip(diagonals, offsets, strict=True))


def segments(x, slots):
    return x.reshape(-1, slots).sum(axis=0)


def draw(rng, shape, low, high, is_complex=False):
    real = rng.uniform(low, high, shape)
    return real + 1j * rng.uniform(low, high, shape) if is_complex else real


def tensor_type(shape, element="f64"):
    return f"tensor<{''.join(f'{n}x' for n in shape)}{element}>"


def constant(array):
    """An arith.constant that holds `array` exactly, and its type."""
    is_complex = np.iscomplexobj(array)
    kind = tensor_type(array.shape, "complex<f64>" if is_complex else "f64")
    return f'arith.constant dense<"0x{array.tobytes().hex()}"> : {kind}', kind


def run(program, inputs, result_count, flags=()):
    """Runs `program`, a path or source text, by default on the reference."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if isinstance(program, str):
            (folder / "program.mlir").write_text(program)
            program = folder / "program.mlir"
        report = folder / "report.json"
        outputs = [folder / f"output{i}.npy" for i in range(result_count)]
        command = ["he-run", program, f"--report={report}", *flags]
        command += [f"--output={path}" for path in outputs]
        if not any(flag.startswith("--target") for flag in flags):
            command.append("--target=reference")
        for i, array in enumerate(inputs):
            np.save(folder / f"input{i}.npy", array)
            command.append(f"--input={folder}/input{i}.npy")
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, f"status {done.returncode}: {done.stderr}"
        results = [np.load(path) for path in outputs]
        return Run(results, json.loads(report.read_text()), done.stderr)


def get_flag(flags, name, default):
    values = [flag.split("=")[1] for flag in flags if flag.startswith(f"--{name}=")]
    return values[-1] if values else default


def check_security(report, wanted):
    assert str(report["security"]) == wanted, report
    if wanted != "none":
        bits = sum(map(math.log2, report["q"] + report["p"]))
        assert bits <= MODULUS_LIMITS[int(wanted)][report["log_n"] - 10], report


def check(program, inputs, expected, flags=(), unit=1.0):
    """Runs `program`, and requires the precision and security that `flags` ask.

    Errors are measured against a result's largest element, or `unit` if larger.
    """
    done = run(program, inputs, len(expected), flags)
    check_security(done.report, get_flag(flags, "security", "128"))
    precision = int(get_flag(flags, "precision", 16))
    for i, (got, wanted) in enumerate(zip(done.results, expected, strict=True)):
        assert got.shape == np.shape(wanted), f"result {i} has shape {got.shape}"
        error = np.abs(got - wanted).max() / max(unit, np.abs(wanted).max())
        assert error <= 2.0**-precision, (
            f"result {i} has {-np.log2(error):.1f} bits, not {precision}\n{done.stderr}"
        )
    return done


def pipeline(**options):
    pairs = (f"{name.replace('_', '-')}={value}" for name, value in options.items())
    return f"--pipeline-options={' '.join(pairs)}"
