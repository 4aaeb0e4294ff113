// Results that are zero or an untouched input are ordinary results.
// RUN: %check-run %s --precision=20 --each word=32,64
// RESULT: 0 * x
// RESULT: x
// RESULT: y
func.func @main(%x: tensor<16xf64> {secret.secret, he.range = [-1.0, 1.0]}, %y: tensor<16xf64> {secret.secret, he.range = [-1.0, 1.0]}) -> (tensor<16xf64>, tensor<16xf64>, tensor<16xf64>) {
  %zero = arith.constant dense<0.0> : tensor<16xf64>
  %product = arith.mulf %x, %zero : tensor<16xf64>
  %difference = arith.subf %y, %y : tensor<16xf64>
  %sum = arith.addf %difference, %x : tensor<16xf64>
  return %product, %sum, %y : tensor<16xf64>, tensor<16xf64>, tensor<16xf64>
}
