// Floats and rank-0 tensors are ciphertexts of one slot, and a result may be a
// constant or be returned twice.
// RUN: %check-run %s --each word=32,64
// RESULT: a * a - 3
// RESULT: -b
// RESULT: -b
// RESULT: known
func.func @main(%a: f64 {secret.secret, he.range = [-2.0, 2.0]},
                %b: tensor<f64> {secret.secret, he.range = [5.0, 6.0]})
    -> (f64, tensor<f64>, tensor<f64>, tensor<3xf64>) {
  %three = arith.constant 3.0 : f64
  %known = arith.constant dense<[1.5, -200.0, 0.0]> : tensor<3xf64>
  %square = arith.mulf %a, %a : f64
  %less = arith.subf %square, %three : f64
  %minus = arith.negf %b : tensor<f64>
  return %less, %minus, %minus, %known : f64, tensor<f64>, tensor<f64>, tensor<3xf64>
}
