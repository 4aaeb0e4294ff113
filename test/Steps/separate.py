# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %S/Inputs/mixed.mlir
"""A client and a server that share only files get the program's results."""

import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import steps
import stored

M = np.array([[0.123456789, -1.0, 0.5], [2.0, 0.25, -0.75]])
rng = np.random.default_rng(1)
w = rng.uniform(0, 2, 3)
public = steps.save("public-input", [w])


def draw():
    x, y = rng.uniform(-1, 1, 3), rng.uniform(0, 4, 3)
    return [x, y], [M @ y, np.array((w * x) @ y)]


# Compiling for a GPU needs none, and the keys serve whichever target runs it.
app = steps.App("app", Path(sys.argv[1]), "--target=cuda")
assert Path(app.sk).stat().st_mode & 0o777 == 0o600
app.check(*draw(), *public, "--target=reference")
app.check(*draw(), *public, "--target=portable", key=app.pk)

# The client's part has no weights, and its steps need no other program.
weight = struct.pack("<d", M[0, 0])
forms = (weight, weight.hex().upper().encode(), b"0.12345678")
assert M[0, 0] in stored.read_server("app/server.weft")[1]
assert not any(form in Path("app/client.weft").read_bytes() for form in forms)
Path("bin").mkdir()
shutil.copy(shutil.which("he-run"), "bin")
Path("client").mkdir()
shutil.copy("app/client.weft", "client")
bare = {"env": {"PATH": str(Path("bin").resolve())}}
steps.run("keygen", "client", "--secret-key=c.sk", "--eval-keys=c.ek", **bare)

cases = [draw() for _ in range(3)]
pairs = []
for i, (arrays, _) in enumerate(cases):
    inputs = steps.save("input", arrays)
    steps.run("encrypt", "client", "--key=c.sk", *inputs, "-o", f"{i}.in", **bare)
    pairs += [f"--input={i}.in", "-o", f"{i}.out"]
# The keys come through a pipe, so they can have been read only once.
keys = subprocess.Popen(["cat", "c.ek"], stdout=subprocess.PIPE).stdout
server = ["eval", "app/server.weft", "--target=portable", *public]
steps.run(*server, "--eval-keys=/dev/stdin", *pairs, stdin=keys)
for i, (_, expected) in enumerate(cases):
    flags = ["--secret-key=c.sk", f"--input={i}.out"]
    printed = steps.run("decrypt", "client/client.weft", *flags, **bare).stdout
    vector, scalar = printed.split()
    results = [np.array(vector.split(","), float), np.array(float(scalar))]
    steps.assert_close(results, expected)

# Two encryptions of one input differ, and the secret key's is half the size.
app.encrypt(cases[0][0], "a.ct")
app.encrypt(cases[0][0], "b.ct")
app.encrypt(cases[0][0], "c.ct", key=app.pk)
assert steps.split("a.ct")[2][8:72] != steps.split("b.ct")[2][8:72]
assert os.path.getsize("a.ct") < 0.51 * os.path.getsize("c.ct")

# Compiling again gives the same files, so the keys stay good.
steps.run("compile", sys.argv[1], "-o", "again", "--target=cuda")
for part in ("client.weft", "server.weft"):
    assert Path("again", part).read_bytes() == Path("app", part).read_bytes()
