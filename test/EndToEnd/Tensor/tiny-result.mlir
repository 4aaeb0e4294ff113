// A tiny result keeps its digits.
// RUN: %check-run %s --precision=20 --each word=32,64
// RESULT: x**2 * 1e-13
// UNIT: 1e-13
func.func @main(%x: tensor<16xf64> {secret.secret, he.range = [-1.0, 1.0]}) -> tensor<16xf64> {
  %tiny = arith.constant dense<1.0e-13> : tensor<16xf64>
  %square = arith.mulf %x, %x : tensor<16xf64>
  %y = arith.mulf %square, %tiny : tensor<16xf64>
  return %y : tensor<16xf64>
}
