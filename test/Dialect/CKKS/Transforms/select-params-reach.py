# RUN: %python %s
"""A refusal names a precision that is within reach, and not far from the best."""

import re
import subprocess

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
