// RUN: %verify %s --convert-tensor-to-ckks

func.func @unknown(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{'arith.remf' is not supported here}}
  %0 = arith.remf %x, %x : f64
  return %0 : f64
}

// -----

func.func @integer(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{only floats, integers of up to 64 bits and static tensors of them are supported, not 'i128'}}
  %0 = arith.constant 1 : i128
  return %x : f64
}

// -----

func.func @sparse(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{only dense constants are supported}}
  %0 = arith.constant sparse<[[0]], [1.0]> : tensor<4xf64>
  return %x : f64
}

// -----

!v = tensor<2xf64>
func.func @secret_matrix(%w: tensor<2x2xf64> {secret.secret}, %x: !v {secret.secret}) -> !v {
  // expected-error @+1 {{the matrix of linalg.matvec must be a constant}}
  %0 = linalg.matvec ins(%w, %x : tensor<2x2xf64>, !v) outs(%x : !v) -> !v
  return %0 : !v
}

// -----

// Padding would come between the tail and the head.
func.func @odd_shift(%x: tensor<3xf64> {secret.secret}) -> tensor<3xf64> {
  %tail = tensor.extract_slice %x[1] [2] [1] : tensor<3xf64> to tensor<2xf64>
  %head = tensor.extract_slice %x[0] [1] [1] : tensor<3xf64> to tensor<1xf64>
  // expected-error @+1 {{'tensor.concat' is not supported here}}
  %0 = tensor.concat dim(0) %tail, %head : (tensor<2xf64>, tensor<1xf64>) -> tensor<3xf64>
  return %0 : tensor<3xf64>
}

// -----

// expected-error @+1 {{every argument must be}}
func.func @public(%x: f64 {secret.secret}, %y: f64) -> f64 {
  return %x : f64
}

// -----

// expected-error @+1 {{a secret tensor can have at most 65536 elements, not 65537}}
func.func @long(%x: tensor<65537xf64> {secret.secret}) -> tensor<65537xf64> {
  return %x : tensor<65537xf64>
}

// -----

func.func @secret_divisor(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{division by a secret is not supported}}
  %0 = arith.divf %x, %x : f64
  return %0 : f64
}

// -----

func.func @scattered(%x: tensor<65536xf64> {secret.secret}) -> tensor<1024xf64> {
  // expected-error @+1 {{this slice is too scattered: it takes 1024 rotations of 65536 slots}}
  %0 = tensor.extract_slice %x[0] [1024] [2] : tensor<65536xf64> to tensor<1024xf64>
  return %0 : tensor<1024xf64>
}
