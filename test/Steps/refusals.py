# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %S/Inputs/mixed.mlir
"""Files that do not belong together are refused by name, and nothing is lost."""

import os
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import steps
from steps import refused

source = Path(sys.argv[1]).read_text()
app = steps.App("app", source)
arrays = [np.zeros(3), np.ones(3)]
inputs = steps.save("input", arrays)
public = steps.save("public-input", [np.ones(3)])
app.encrypt(arrays)
app.eval("--input=in.ct", "-o", "out.ct", *public)


def evaluating(*flags, keys="app.ek", program="app"):
    return ["eval", program, f"--eval-keys={keys}", *public, *flags]


def decrypting(path, key="app.sk"):
    return ["decrypt", f"--secret-key={key}", f"--input={path}"]


def field(path, name):
    return re.search(f"{name}: +(.*)", steps.run("inspect", path).stdout)[1]


once = ["--input=in.ct", "-o", "new"]
keygen = ["keygen", "app", "--secret-key=new.sk", "--eval-keys=new.ek"]

# Another key set.
steps.run("keygen", "app", "--secret-key=2.sk", "--eval-keys=2.ek")
ids = ["another key set", field("app.sk", "key id"), field("2.sk", "key id")]
refused(["'in.ct'", "'2.ek'", *ids], *evaluating(*once, keys="2.ek"))
refused(["'out.ct'", "'2.sk'", *ids], *decrypting("out.ct", key="2.sk"))

# Another program, even one with the same name, shapes and primes.
steps.App("twin", source.replace("[0.0, 2.0]", "[0.001, 2.0]"))
assert field("twin.sk", "ring") == field("app.sk", "ring")
hashes = [field(path, "parameter hash")[:16] for path in ("app.sk", "twin.sk")]
other = ["another program", *hashes]
refused(["'app.ek'", *other], *evaluating(*once, program="twin"))
refused(["'in.ct'", *other], *evaluating(*once, program="twin", keys="twin.ek"))
refused(["'out.ct'", *other], *decrypting("out.ct", "twin.sk"))
refused(["'app.pk'", *other], "encrypt", "twin", "--key=app.pk", *inputs, "-o", "new")
fields, signature, _ = steps.split("app/server.weft")
steps.join("forged", fields, signature, steps.split("twin/server.weft")[2])
refused(["'forged'", *other], *evaluating(*once, program="forged"))

# The wrong kind, or a newer version.
refused(["a secret key, not evaluation keys"], *evaluating(*once, keys="app.sk"))
refused(["a public key, not a secret key"], *decrypting("out.ct", key="app.pk"))
refused(["encrypted inputs, not encrypted results"], *decrypting("in.ct"))
refused(
    ["client's part", "not the server's"], *evaluating(*once, program="app/client.weft")
)
refused(["not one of Weft's files"], *decrypting("out.ct", key="app.mlir"))
refused(["'app' holds the server's part", "not MLIR"], "app", *inputs)
fields, signature, payload = steps.split("out.ct")
steps.join("newer", (fields[0], 6, *fields[2:]), signature, payload)
refused(["'newer'", "version 6", "newer"], *decrypting("newer"))

# A result that was altered, with a checksum to match.
altered = bytearray(payload)
altered[8] ^= 1
steps.join("altered", fields, signature, altered)
refused(["output 0 decrypts to garbage"], *decrypting("altered"))

# Flags and inputs.
refused(
    ["2 secret argument(s), but got 1"],
    "encrypt",
    "app",
    "--key=app.sk",
    inputs[0],
    "-o",
    "new",
)
np.save("far.npy", [0, 0, 5.0])
far = ["far.npy", "element 2 is 5", "outside the range"]
refused(
    far, "encrypt", "app", "--key=app.sk", inputs[0], "--input=far.npy", "-o", "new"
)
without = ["eval", "app", "--eval-keys=app.ek", *once]
refused(["--public-input", "1 public argument(s), but got 0"], *without)
refused(far, *without, "--public-input=far.npy")
refused(["2 --input and 1 -o"], *evaluating(*once, "--input=in.ct"))
refused(["'--check'"], *keygen, "--check")
refused(
    ["simulate encrypts nothing"], "compile", "app.mlir", "-o", "x", "--target=simulate"
)
refused(["no function named 'g'"], "compile", "app.mlir", "-o", "x", "--entry=g")
refused(["cannot make the folder 'in.ct'"], "compile", "app.mlir", "-o", "in.ct")
hidden = {"env": os.environ | {"CUDA_VISIBLE_DEVICES": ""}}
refused(["cuda cannot run here"], *evaluating(*once, "--target=cuda"), **hidden)

refused(["--input may be given only once"], *decrypting("out.ct"), "--input=out.ct")
twice = ["--input=in.ct", "-o", "-"] * 2
refused(["two outputs"], *evaluating(*twice))
shutil.copy("app/client.weft", "twin")
refused(["'twin/server.weft'", "another program"], "inspect", "twin")

# No output replaces a program or a key of another kind, or what was printed.
for path in ("app/server.weft", "app.ek", "app.pk"):
    refused([path, "it holds"], "encrypt", "app", "--key=app.sk", *inputs, "-o", path)
assert subprocess.run(["he-opt", "app.mlir", "-o", "app.sk"]).returncode == 1
Path("log").write_text("earlier\n")
with open("log", "a") as log:
    printing = ["he-run", *decrypting("out.ct"), "-o", "/dev/stdout", "-o", "-"]
    subprocess.run(printing, stdout=log, check=True)
assert re.fullmatch(r"earlier\n\S+,1\.5\n0\n", Path("log").read_text())

# One bad evaluation among several, and no result is written.
refused(["'newer'"], *evaluating(*once, "--input=newer", "-o", "new2"))

# Nothing replaces a secret key but another, by force.
refused(
    ["'app.sk'", "--force"],
    "keygen",
    "app",
    "--secret-key=app.sk",
    "--eval-keys=app.ek",
)
refused(["'2.sk'", "holds a secret key"], *keygen, "--public-key=2.sk", "--force")
refused(
    ["'2.sk'", "holds a secret key"],
    *decrypting("out.ct"),
    "--output=2.sk",
    "--output=new",
)
refused(["two outputs"], "keygen", "app", "--secret-key=new", "--eval-keys=new")
# An old secret key is of no use without its other keys.
refused(["'2.ek'", "--force"], *keygen[:3], "--eval-keys=2.ek")
refused(["'app.pk'", "--force"], *keygen, "--public-key=app.pk")
before = field("2.sk", "key id")
Path("2.sk").chmod(0o644)
steps.run("keygen", "app", "--secret-key=2.sk", "--eval-keys=2.ek", "--force")
assert field("2.sk", "key id") == field("2.ek", "key id") != before
assert Path("2.sk").stat().st_mode & 0o777 == 0o600


# A disk that fills up leaves the old files, and no others.
def limit_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


again = ["keygen", "app", "--secret-key=2.sk", "--eval-keys=2.ek", "--force"]
refused(["cannot write '2.ek'"], *again, preexec_fn=limit_size)
refused(
    ["cannot write 'out.ct'"],
    *evaluating("--input=in.ct", "-o", "out.ct"),
    preexec_fn=limit_size,
)
refused(["No space"], "keygen", "app", "--secret-key=new.sk", "--eval-keys=/dev/full")
