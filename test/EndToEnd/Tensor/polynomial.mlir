// Operands of different depths and scales meet in one sum.
// RUN: %check-run %s --precision=20 --each word=32,64 --each chain=nested,sliding
// RESULT: 0.5 - ((x * y + 0.5 * x)**2 - y)
func.func @main(%x: tensor<4096xf64> {secret.secret, he.range = [-1.0, 1.0]}, %y: tensor<4096xf64> {secret.secret, he.range = [-2.0, 2.0]}) -> tensor<4096xf64> {
  %half = arith.constant dense<0.5> : tensor<4096xf64>
  %xy = arith.mulf %x, %y : tensor<4096xf64>
  %hx = arith.mulf %x, %half : tensor<4096xf64>
  %sum = arith.addf %xy, %hx : tensor<4096xf64>
  %square = arith.mulf %sum, %sum : tensor<4096xf64>
  %less = arith.subf %square, %y : tensor<4096xf64>
  %result = arith.subf %half, %less : tensor<4096xf64>
  return %result : tensor<4096xf64>
}
