func.func @layer(%x: tensor<3xf64> {secret.secret, he.range = [-2.0, 2.0]}) -> tensor<2xf64> {
  %w = arith.constant dense<[[1.0, 2.0, 3.0], [0.0, 0.5, -1.0]]> : tensor<2x3xf64>
  %b = arith.constant dense<[1.0, 1.0]> : tensor<2xf64>
  %h = linalg.matvec ins(%w, %x : tensor<2x3xf64>, tensor<3xf64>) outs(%b : tensor<2xf64>) -> tensor<2xf64>
  %y = arith.mulf %h, %h : tensor<2xf64>
  return %y : tensor<2xf64>
}
