// RUN: %verify %s --he-prepare | FileCheck %s

// CHECK-LABEL: @square
// CHECK-SAME: tensor<4xf64> {he.range = {{.*}}, he.resolution = 1.0
// CHECK-SAME: -> (tensor<4xf64> {he.finish = "round"})
// CHECK: arith.mulf
func.func @square(%x: tensor<4xi8> {secret.secret, he.range = [-11.0, 11.0]}) -> tensor<4xi8> {
  %0 = arith.muli %x, %x : tensor<4xi8>
  return %0 : tensor<4xi8>
}

// -----

// Integers that depend on no argument stay as they are.
// CHECK-LABEL: @known
// CHECK: arith.xori
func.func @known(%x: f64 {secret.secret, he.range = [0.0, 1.0]}) -> f64 {
  %a = arith.constant 5 : i32
  %b = arith.constant 3 : i32
  %c = arith.xori %a, %b : i32
  %d = arith.sitofp %c : i32 to f64
  %r = arith.mulf %x, %d : f64
  return %r : f64
}

// -----

func.func @wraps(%x: i8 {secret.secret, he.range = [0.0, 12.0]}) -> i8 {
  // expected-error @+1 {{anywhere in [0, 144], but only [-128, 127] is sure not to wrap around}}
  %0 = arith.muli %x, %x : i8
  return %0 : i8
}

// -----

func.func @negative(%x: i8 {secret.secret, he.range = [-3.0, 3.0]}) -> f64 {
  // expected-error @+1 {{only [0, 255] is sure not to wrap around}}
  %0 = arith.uitofp %x : i8 to f64
  return %0 : f64
}

// -----

func.func @bits(%x: i8 {secret.secret, he.range = [0.0, 7.0]}) -> i8 {
  // expected-error @+1 {{'arith.shli' is not supported on integers that depend on an argument}}
  %0 = arith.shli %x, %x : i8
  return %0 : i8
}

// -----

func.func @outside(%i: index {secret.secret, he.range = [0.0, 4.0]}) -> f64 {
  %table = arith.constant dense<[0.5, -1.0, 2.0, 1.25]> : tensor<4xf64>
  // expected-error @+1 {{this index may be anywhere in [0, 4], but its dimension has size 4}}
  %0 = tensor.extract %table[%i] : tensor<4xf64>
  return %0 : f64
}

// -----

func.func @offset(%x: tensor<4xf64> {secret.secret, he.range = [0.0, 1.0]}, %i: index {he.range = [0.0, 2.0]}) -> tensor<2xf64> {
  // expected-error @+1 {{offsets, sizes and loop bounds must be known at compile time}}
  %0 = tensor.extract_slice %x[%i] [2] [1] : tensor<4xf64> to tensor<2xf64>
  return %0 : tensor<2xf64>
}
