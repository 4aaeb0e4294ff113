# RUN: %python %s
"""A refusal names a precision that is within reach, and not far from the best."""

import re
import subprocess
import tempfile
from pathlib import Path

TYPE = "!ckks.ct<4>"


def write(low, high, *operations):
    lines = [
        f"%x{k + 1} = {operation.format(x=f'%x{k}')} : {TYPE}"
        for k, operation in enumerate(operations)
    ]
    header = f"func.func @f(%x0: {TYPE} {{he.range = [{low}, {high}]}}) -> {TYPE} {{"
    return "\n".join([header, *lines, f"return %x{len(lines)} : {TYPE}", "}"])


def refuse(program, options, precision):
    command = ["he-opt", f"--he-report={options} precision={precision}"]
    done = subprocess.run(command, input=program, capture_output=True, text=True)
    return done.stderr if done.returncode else None


SQUARE = "ckks.mul {x}, {x}"
for program, options, precision in (
    # The modulus runs out.
    (write(-1.0, 1.0, *[SQUARE] * 6), "log-n=14 bootstrap=none", 40),
    # The modulus would fit, but leaves no room for special primes.
    (write(-1.0, 1.0, *[SQUARE] * 10), "log-n=14 bootstrap=none", 18),
    # No polynomial is close enough.
    (write(0.0, 1.0, 'ckks.map {x} "pow(x, 0.125)" first 4'), "", 40),
):
    error = refuse(program, options, precision)
    reach = int(re.search(r"lower --precision to about (\d+)", error)[1])
    assert not refuse(program, options, reach), error
    assert refuse(program, options, reach + 8), error


# A lower precision fits only because its polynomials are shallower.
def compile_relu(precision):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "relu.mlir")
        source.write_text(write(-1.0, 1.0, 'ckks.map {x} "max(x, 0)" first 4'))
        command = ["he-run", "compile", source, "-o", Path(folder, "app")]
        command += [f"--precision={precision}", "--target=reference"]
        command.append("--pipeline-options=log-n=14 bootstrap=none")
        return subprocess.run(command, capture_output=True, text=True)


error = compile_relu(20).stderr
assert error.count("error:") == 1, error
reach = int(re.search(r"--precision=(\d+) is within reach", error)[1])
assert compile_relu(reach).returncode == 0, error
assert compile_relu(reach + 1).returncode == 1, error
