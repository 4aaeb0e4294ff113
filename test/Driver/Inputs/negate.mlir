// One small kernel, for tests that compile C++ again and again.
func.func @negate(%x: tensor<4xf64> {secret.secret, he.range = [-2.0, 2.0]}) -> tensor<4xf64> {
  %y = arith.negf %x : tensor<4xf64>
  return %y : tensor<4xf64>
}
