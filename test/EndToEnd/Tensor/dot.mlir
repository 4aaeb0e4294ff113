// A length that is no power of two: the unused slots must not reach the sum.
// RUN: %check-run %s --precision=20 --each word=32,64
// RESULT: (x + 1) @ (y + 1)
func.func @main(%x: tensor<1000xf64> {secret.secret, he.range = [-1.0, 1.0]}, %y: tensor<1000xf64> {secret.secret, he.range = [-1.0, 1.0]}) -> tensor<f64> {
  %one = arith.constant dense<1.0> : tensor<1000xf64>
  %zero = arith.constant dense<0.0> : tensor<f64>
  %x1 = arith.addf %x, %one : tensor<1000xf64>
  %y1 = arith.addf %y, %one : tensor<1000xf64>
  %dot = linalg.dot ins(%x1, %y1 : tensor<1000xf64>, tensor<1000xf64>) outs(%zero : tensor<f64>) -> tensor<f64>
  return %dot : tensor<f64>
}
