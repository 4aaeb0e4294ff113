# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""A dialect that Weft does not read is refused by name, with the way to lower it."""

import subprocess
from pathlib import Path

WAYS = {
    "torch": "linalg-on-tensors",
    "onnx": "torch-mlir-import-onnx",
    "tosa": "--tosa-to-linalg-pipeline",
    "stablehlo": "--stablehlo-legalize-to-linalg",
    "chlo": "--chlo-legalize-to-stablehlo",
    "mhlo": "--hlo-legalize-to-stablehlo",
    "tf": "--tf-to-tosa-pipeline",
    "tfl": "--tfl-to-tosa-pipeline",
    "quant": "--lower-quant-ops",
    "complex": "real and imaginary parts",
    "memref": "before bufferization",
    "bufferization": "before bufferization",
    "vector": "before vectorization",
    "llvm": "linalg on tensors",
    "gpu": "linalg on tensors",
    "mgmt": "before HEIR's passes",
    "homemade": "with the tools that define it",
}
# Parsing `linalg` loads some of those dialects.
PRELUDE = """%e = tensor.empty() : tensor<f32>
%t = linalg.fill ins(%x : f32) outs(%e : tensor<f32>) -> tensor<f32>"""


def function(body="", argument="f32"):
    return f"""func.func @main(%x: f32 {{secret.secret, he.range = [0.0, 1.0]}},
    %other: {argument}) -> f32 {{\n{body}\n  return %x : f32\n}}"""


def check(dialect, line, source):
    Path("in.mlir").write_text(source)
    for command in ["he-run", "compile", "-o", "app"], ["he-opt", "--he-pipeline"]:
        done = subprocess.run([*command, "in.mlir"], capture_output=True, text=True)
        first = done.stderr.partition("\n")[0]
        assert done.returncode == 1 and not done.stdout, done
        assert done.stderr.count("error:") == 1 and "note:" not in done.stderr, done
        assert first.startswith(f"in.mlir:{line}:"), done
        assert f"the '{dialect}' dialect" in first and WAYS[dialect] in first, done


for name in WAYS:
    check(name, 3, function(f"%y = {name}.op %x : f32"))
    check(name, 3, function(f'%y = "{name}.op"(%x) : (f32) -> f32'))

check("torch", 2, function(argument="!torch.vtensor<[4],f32>"))
check("quant", 2, function(argument="tensor<4x!quant.uniform<i8:f32, 0.1>>"))
check("memref", 2, function(argument="memref<4xf32>"))
check("vector", 3, function("%v = arith.constant dense<1.0> : vector<4xf32>"))
check("memref", 5, function(f"{PRELUDE}\n%m = memref.alloc() : memref<4xf32>"))
check("complex", 5, function(f"{PRELUDE}\n%z = complex.create %x, %x : complex<f32>"))
check("llvm", 1, "llvm.func @main() {\n  llvm.return\n}")

# Attributes of any dialect are ignored.
Path("in.mlir").write_text(
    function("%y = arith.negf %x {torch.a = #torch.b, c = !torch.d} : f32")
)
subprocess.run(["he-opt", "--he-prepare", "in.mlir"], check=True, capture_output=True)
