# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s
# RUN: %cxx -std=c++20 -I%include chain.cpp main.cpp -L%tools/../lib -lWeftRuntime \
# RUN:   -lcrypto -o main
# RUN: ./main
"""A long schedule is in the weights file, so that the source stays small."""

import subprocess
from pathlib import Path

import numpy as np

X = np.array([1.0, -0.5, 0.25, 0.75])
W = np.array([0.5, 1.0, -1.0, 0.25])


def emit(length):
    """Emits W times the sum of x and its next `length` rotations."""
    steps = "".join(
        f"  %r{i} = ckks.rotate %x{i} by 1 : !ct\n"
        f"  %x{i + 1} = ckks.add %r{i}, %x0 : !ct\n"
        for i in range(length)
    )
    source = f"""!ct = !ckks.ct<4>
func.func @chain(%x0: !ct {{he.range = [-1.0, 1.0]}}) -> !ct {{
{steps}  %w = arith.constant dense<{W.tolist()}> : tensor<4xf64>
  %y = ckks.mul_plain %x{length}, %w : !ct, tensor<4xf64>
  return %y : !ct
}}"""
    options = "--he-pipeline=security=none log-n=10 bsgs=false word=32 dnum=2"
    planned = subprocess.check_output(["he-opt", options], input=source.encode())
    command = ["he-translate", "--emit-portable", "-o", "chain.cpp"]
    subprocess.run(command, input=planned, check=True)
    return Path("chain.cpp").read_text()


LENGTH = 400
short, long = emit(8), emit(LENGTH)
assert "constexpr Schedule" in short and "constexpr Schedule" not in long
assert len(long) < len(short), (len(long), len(short))

y = W * sum(np.roll(X, -i) for i in range(LENGTH + 1))
Path("main.cpp").write_text(
    f"""#include "chain.h"
#include <cmath>
int main() {{
  weft::Program program = chainProgram();
  weft::SecretKey secret = weft::SecretKey::generate(program);
  weft::Evaluator evaluator(program, secret.makeEvaluationKeys(), "chain.weights");
  std::vector<double> x = {{{", ".join(map(str, X))}}};
  std::vector<double> wanted = {{{", ".join(map(str, y))}}};
  std::vector inputs = {{secret.encrypt(0, x)}};
  std::vector<double> y = secret.decrypt(0, evaluator.evaluate(inputs)[0]);
  for (size_t i = 0; i < wanted.size(); ++i)
    if (!(std::abs(y.at(i) - wanted[i]) <= {np.abs(y).max() * 2.0**-16}))
      return 1;
}}
"""
)
