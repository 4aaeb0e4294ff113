// Splats, biases and a tall product must all leave the padding at zero for the
// sums that follow, although zero is outside the argument's range.
// RUN: %check-run %s --each word=32,64
// RESULT: (7 - x) @ (x + 7)
// RESULT: (w @ x + bias) @ (w @ x + bias) + 100
func.func @main(%x: tensor<3xf64> {secret.secret, he.range = [2.0, 3.0]}) -> (tensor<f64>, tensor<f64>) {
  %seven = arith.constant dense<7.0> : tensor<3xf64>
  %zero = arith.constant dense<0.0> : tensor<f64>
  %start = arith.constant dense<100.0> : tensor<f64>
  %w = arith.constant dense<[[1.0, 2.0, 3.0], [0.0, -1.0, 1.0], [2.0, 2.0, -5.0], [0.5, 0.0, 0.0], [1.0, 1.0, 1.0]]> : tensor<5x3xf64>
  %bias = arith.constant dense<4.0> : tensor<5xf64>
  %a = arith.subf %seven, %x : tensor<3xf64>
  %b = arith.addf %x, %seven : tensor<3xf64>
  %ab = linalg.dot ins(%a, %b : tensor<3xf64>, tensor<3xf64>) outs(%zero : tensor<f64>) -> tensor<f64>
  %h = linalg.matvec ins(%w, %x : tensor<5x3xf64>, tensor<3xf64>) outs(%bias : tensor<5xf64>) -> tensor<5xf64>
  %hh = linalg.dot ins(%h, %h : tensor<5xf64>, tensor<5xf64>) outs(%start : tensor<f64>) -> tensor<f64>
  return %ab, %hh : tensor<f64>, tensor<f64>
}
