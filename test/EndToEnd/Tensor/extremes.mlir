// Equal slots at the ends of their ranges put the whole message in one
// coefficient, where it is nearest to overflowing.
// RUN: %check-run %s --each word=32,64 --each chain=nested,sliding
// INPUT x: np.full(64, 4.0)
// INPUT y: np.full(64, -8.0)
// RESULT: (x * y) @ (x - y)
func.func @main(%x: tensor<64xf64> {secret.secret, he.range = [-4.0, 4.0]},
                %y: tensor<64xf64> {secret.secret, he.range = [-8.0, 0.0]}) -> tensor<f64> {
  %zero = arith.constant dense<0.0> : tensor<f64>
  %product = arith.mulf %x, %y : tensor<64xf64>
  %gap = arith.subf %x, %y : tensor<64xf64>
  %dot = linalg.dot ins(%product, %gap : tensor<64xf64>, tensor<64xf64>) outs(%zero : tensor<f64>) -> tensor<f64>
  return %dot : tensor<f64>
}
