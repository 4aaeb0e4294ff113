func.func @square(%x: tensor<4xf64> {secret.secret, he.range = [-2.0, 2.0]}) -> tensor<4xf64> {
  %y = arith.mulf %x, %x : tensor<4xf64>
  return %y : tensor<4xf64>
}
