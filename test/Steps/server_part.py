# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: env PYTHONPATH=%S/../Support:%S/../EndToEnd/Layers/Inputs %python %s
"""The server's part holds each weight once, and gives back the whole program."""

import os
import re
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import steps
import stored
from networks import Network

random = np.random.default_rng(1)
network = Network(random, random.uniform(-1, 1, (1, 4, 8, 8)))
y = network.convolve(network.input, 4)
source = network.write(y).replace("{he.range", "{secret.secret, he.range")
OPTIONS = "packing=layers log-n=10 target=portable"
flags = ["--security=none", f"--pipeline-options={OPTIONS}", "--target=portable"]
app = steps.App("app", source, *flags)

target, weights, text = stored.read_server("app/server.weft")
(kernel,) = re.findall(r'dense<"0x(\w+)"> : tensor<1x4x4x3x3xf64>', source)
for weight in np.frombuffer(bytes.fromhex(kernel)):
    assert np.count_nonzero(weights == weight) == 1, weight
assert '"weights.tiles"' in text and "ckks.tiles" not in text


def translate(path, folder):
    Path(folder).mkdir()
    command = ["he-translate", path, "--emit-portable", "-o", f"{folder}/p.cpp"]
    subprocess.run(command, check=True)
    return [Path(folder, name).read_bytes() for name in ("p.cpp", "p.weights")]


pipeline = f"--he-pipeline={OPTIONS} security=none"
subprocess.run(["he-opt", "app.mlir", pipeline, "-o", "planned.mlir"], check=True)
assert translate("app", "from-app") == translate("planned.mlir", "from-text")

# A first run, a run from the cache, and one with a damaged cache give the same
# bits as the reference, which reads the module.
os.environ["WEFT_CACHE_DIR"] = "cache"
app.check(network.input.data, y.data, "--target=reference")
wanted = Path("out.ct").read_bytes()


def evaluate(path):
    steps.run("eval", path, "--eval-keys=app.ek", "--input=in.ct", "-o", "again")
    assert Path("again").read_bytes() == wanted


evaluate("app")
(entry,) = Path("cache").glob("*.schedule")
whole, first = entry.read_bytes(), entry.stat()
evaluate("app")
assert (entry.stat().st_ino, entry.stat().st_mtime_ns) == (
    first.st_ino,
    first.st_mtime_ns,
)
entry.write_bytes(whole[:100] + bytes([whole[100] ^ 1]) + whole[101:])
evaluate("app")
assert entry.read_bytes() == whole

fields, _, _ = steps.split("app/server.weft")
program, _ = stored.open_file("app/server.weft", 2)


def write(path, *pieces, version=5):
    newer = ("one_hot",) if version < 5 else ()
    newer += ("batched", "finish", "column_resolutions") if version < 4 else ()
    signature = stored.encode(stored.SIGNATURE, program, newer)
    payload = struct.pack("<I", len(target)) + target + b"".join(pieces)
    steps.join(path, (fields[0], version, *fields[2:]), signature, payload)


def block(data, size=None):
    stream = zlib.compress(data)
    return struct.pack("<QQ", size or len(data), len(stream)) + stream


# Version 2 has the module as plain text.
write("version2", Path("planned.mlir").read_bytes(), version=2)
evaluate("version2")

# Versions 3 and 4 differ only in their signatures.
numbers, module = block(weights.tobytes()), block(text.encode())
for earlier in 3, 4:
    write(f"version{earlier}", numbers, module, version=earlier)
    evaluate(f"version{earlier}")

# Other weights under the same signature are another program to the cache.
other = np.where(weights == weight, weight / 2, weights)
write("other", block(other.tobytes()), module)
steps.run("eval", "other", "--eval-keys=app.ek", "--input=in.ct", "-o", "again")
assert Path("again").read_bytes() != wanted


def edited(pattern, replacement):
    return block(re.sub(pattern, replacement, text, count=1).encode())


for cause, pieces in [
    ("cannot be decompressed", [numbers]),
    ("cannot be decompressed", [numbers, module[:-1]]),
    ("cannot be decompressed", [block(bytes(12)), module]),
    ("cannot be decompressed", [block(bytes(8), size=16), module]),
    ("cannot be decompressed", [block(bytes(8), size=2**50), module]),
    ("does not end after", [numbers, module, b"\0"]),
    ("beyond the program's weights", [block(weights[:-1].tobytes()), module]),
    ("beyond the program's weights", [numbers, edited(r"offset = \d+", "offset = -1")]),
    ("reference to its weights", [numbers, edited("{offset =", "{other =")]),
]:
    write("bad", *pieces)
    command = ["eval", "bad", "--eval-keys=app.ek", "--input=in.ct", "-o", "new"]
    steps.refused(["'bad'", "damaged", cause], *command)
