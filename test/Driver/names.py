# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %cxx %include
"""Names and paths stay text, in emitted code and in reports."""

import ast
import json
import os
import re
import subprocess
import sys
from pathlib import Path

CXX, INCLUDE = sys.argv[1:]
ODD = "-a b'\"*\\$(touch ran)`touch ran`;,{}\n#error\xe9"
NAME = f"*/{ODD}\\"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, **options)
    assert done.returncode == 0, (command, done.stderr)
    return done.stdout


def write_program(path, name):
    spelt = "".join(f"\\{byte:02x}" for byte in name.encode())
    Path(path).write_text(
        f'func.func @"{spelt}"(%x: f64 {{secret.secret, he.range = [0.0, 1.0]}})'
        f' -> f64 {{\n%y = arith.negf %x : f64 loc("{spelt}\\ff":1:1)\n'
        "return %y : f64\n}"
    )


folder = Path(ODD)
folder.mkdir()
write_program(folder / "p.mlir", NAME)
(folder / "x.csv").write_text("0.5")
run(
    "he-run",
    f"./{folder}/p.mlir",
    "--target=portable",
    f"--entry={NAME}",
    *(f"--{flag}={folder}/x.csv" for flag in ("input", "calibrate")),
    *(f"--{flag}={folder / flag}" for flag in ("output", "report", "profile")),
    env=os.environ | {"WEFT_CACHE_DIR": folder / "cache", "TMPDIR": folder},
)
assert float((folder / "output").read_text()) == -0.5
assert json.loads((folder / "report").read_text())["target"] == "portable"
assert json.loads((folder / "profile").read_text())["traceEvents"]
assert len(list(folder.iterdir())) == 6

# The comments of a report leave the IR after them whole.
reported = run("he-opt", f"./{folder}/p.mlir", "--he-pipeline", "--he-report")
run("he-translate", "--emit-portable", input=reported)

# The name comes back as it went in, and any stem gives a header that compiles.
run("he-run", "compile", f"./{folder}/p.mlir", f"-o={folder}/app", "--target=portable")
headers = ""
for i, stem in enumerate([ODD, "class", "7", "main", "weft", "Compiled"]):
    run("he-translate", f"./{folder}/app", "--emit-portable", f"-o={stem}.cpp")
    headers += f'#include "header{i}.h"\n'
    Path(f"{stem}.h").rename(f"header{i}.h")
Path("main.cpp").write_text(headers + "auto program = classProgram();")
run(CXX, "-std=c++20", f"-I{INCLUDE}", "-fsyntax-only", "main.cpp")
literal = re.search(r"signature.name = (.*);", Path("class.cpp").read_text())[1]
assert ast.literal_eval(f"b{literal}") == NAME.encode()
assert not list(Path().rglob("ran"))
