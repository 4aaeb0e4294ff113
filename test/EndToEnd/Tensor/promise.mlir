// Intervals cannot see that x - x^2 is small, so the program promises it.
// RUN: %check-run %s --each word=32,64
// RESULT: (x - x**2)**2
// UNIT: 0.0625
func.func @main(%x: tensor<5xf64> {secret.secret, he.range = [0.0, 1.0]}) -> tensor<5xf64> {
  %square = arith.mulf %x, %x : tensor<5xf64>
  %gap = arith.subf %x, %square {he.range = [0.0, 0.25]} : tensor<5xf64>
  %y = arith.mulf %gap, %gap : tensor<5xf64>
  return %y : tensor<5xf64>
}
