// RUN: %check-run %s
// RESULT: np.roll(x, -3)
func.func @main(%x: tensor<8xf64> {secret.secret, he.range = [-1.0, 1.0]}) -> tensor<8xf64> {
  %tail = tensor.extract_slice %x[3] [5] [1] : tensor<8xf64> to tensor<5xf64>
  %head = tensor.extract_slice %x[0] [3] [1] : tensor<8xf64> to tensor<3xf64>
  %y = tensor.concat dim(0) %tail, %head : (tensor<5xf64>, tensor<3xf64>) -> tensor<8xf64>
  return %y : tensor<8xf64>
}
