// Magnitudes far from one, in inputs and constants alike.
// RUN: %check-run %s --precision=20 --each word=32,64
// RESULT: salary**2 * 1e-13
// RESULT: dose**2 * 1e6
func.func @main(%salary: tensor<64xf64> {secret.secret, he.range = [0.0, 5000000.0]}, %dose: tensor<64xf64> {secret.secret, he.range = [0.0, 0.001]}) -> (tensor<64xf64>, tensor<64xf64>) {
  %tiny = arith.constant dense<1.0e-13> : tensor<64xf64>
  %huge = arith.constant dense<1.0e+06> : tensor<64xf64>
  %square = arith.mulf %salary, %salary : tensor<64xf64>
  %shrunk = arith.mulf %square, %tiny : tensor<64xf64>
  %dose2 = arith.mulf %dose, %dose : tensor<64xf64>
  %grown = arith.mulf %dose2, %huge : tensor<64xf64>
  return %shrunk, %grown : tensor<64xf64>, tensor<64xf64>
}
