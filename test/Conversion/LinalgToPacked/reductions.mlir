// RUN: %verify --he-prepare --convert-linalg-to-packed %s | FileCheck %s --implicit-check-not=packed.map

// Each round has half as many matches, and the ReLU comes last.
// CHECK-LABEL: @max_pool
// CHECK: packed.map {{.*}} "abs(x)" : !packed.tensor<[1, 2, 8, 4]>
// CHECK: packed.map {{.*}} "abs(x)" : !packed.tensor<[1, 2, 4, 4]>
// CHECK: packed.map {{.*}} "max(x * 0.5, 0)" : !packed.tensor<[1, 2, 4, 4]>
func.func @max_pool(%x: tensor<1x2x8x8xf32> {secret.secret, he.range = [-1, 1]}) -> tensor<1x2x4x4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x2x8x8xf32>
  %relu = arith.maximumf %x, %zeros : tensor<1x2x8x8xf32>
  %window = tensor.empty() : tensor<2x2xf32>
  %least = arith.constant dense<0xFF800000> : tensor<1x2x4x4xf32>
  %y = linalg.pooling_nchw_max {strides = dense<2> : vector<2xi64>, dilations = dense<1> : vector<2xi64>}
      ins(%relu, %window : tensor<1x2x8x8xf32>, tensor<2x2xf32>) outs(%least : tensor<1x2x4x4xf32>) -> tensor<1x2x4x4xf32>
  return %y : tensor<1x2x4x4xf32>
}

// -----

// A cosine falls and rises, so it stays first. Seven elements take three rounds.
// CHECK-LABEL: @least_cosine
// CHECK: packed.map %arg0 "cos(x)" : !packed.tensor<[7]>
// CHECK: packed.map {{.*}} : !packed.tensor<[4]>
// CHECK: packed.map {{.*}} : !packed.tensor<[2]>
// CHECK: packed.map {{.*}} : !packed.tensor<[1]>
func.func @least_cosine(%x: tensor<7xf64> {secret.secret, he.range = [-1, 1]}) -> tensor<f64> {
  %cos = math.cos %x : tensor<7xf64>
  %most = arith.constant dense<0x7FF0000000000000> : tensor<f64>
  %y = linalg.reduce { arith.minimumf } ins(%cos : tensor<7xf64>) outs(%most : tensor<f64>) dimensions = [0]
  return %y : tensor<f64>
}

// -----

// CHECK-LABEL: @running_sum
// CHECK: %[[Y:.*]] = packed.contract %arg0, {{.*}} over [1000, 64]
// CHECK: %[[Z:.*]] = packed.contract %[[Y]], {{.*}} over [1000, 16]
// CHECK-NEXT: return %[[Z]]
func.func @running_sum(%x: tensor<1000xf64> {secret.secret, he.range = [-1, 1]}) -> tensor<1000xf64> {
  %zero = arith.constant dense<0.0> : tensor<f64>
  %y:2 = tm_tensor.scan dimension(0) inclusive(true) ins(%x : tensor<1000xf64>) outs(%x, %zero : tensor<1000xf64>, tensor<f64>) {
  ^bb0(%a: f64, %b: f64):
    %sum = arith.addf %a, %b : f64
    tm_tensor.yield %sum : f64
  } -> tensor<1000xf64>, tensor<f64>
  return %y#0 : tensor<1000xf64>
}

// -----

func.func @running_product(%x: tensor<4xf64> {secret.secret, he.range = [-1, 1]}) -> tensor<4xf64> {
  %one = arith.constant dense<1.0> : tensor<f64>
  // expected-error @+1 {{must be element-wise, or a sum, a maximum, a minimum or a running sum}}
  %y:2 = tm_tensor.scan dimension(0) inclusive(true) ins(%x : tensor<4xf64>) outs(%x, %one : tensor<4xf64>, tensor<f64>) {
  ^bb0(%a: f64, %b: f64):
    %product = arith.mulf %a, %b : f64
    tm_tensor.yield %product : f64
  } -> tensor<4xf64>, tensor<f64>
  return %y#0 : tensor<4xf64>
}

// -----

func.func @exclusive(%x: tensor<4xf64> {secret.secret, he.range = [-1, 1]}) -> tensor<4xf64> {
  %zero = arith.constant dense<0.0> : tensor<f64>
  // expected-error @+1 {{a scan must be an inclusive sum}}
  %y:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%x : tensor<4xf64>) outs(%x, %zero : tensor<4xf64>, tensor<f64>) {
  ^bb0(%a: f64, %b: f64):
    %sum = arith.addf %a, %b : f64
    tm_tensor.yield %sum : f64
  } -> tensor<4xf64>, tensor<f64>
  return %y#0 : tensor<4xf64>
}

// -----

// The first window holds no element, and its maximum is not finite.
func.func @all_padding(%x: tensor<1x1x4xf64> {secret.secret, he.range = [-1, 1]}) -> tensor<1x1x3xf64> {
  %least = arith.constant 0xFFF0000000000000 : f64
  %padded = tensor.pad %x low[0, 0, 2] high[0, 0, 0] {
  ^bb0(%n: index, %c: index, %i: index):
    tensor.yield %least : f64
  } : tensor<1x1x4xf64> to tensor<1x1x6xf64>
  %window = tensor.empty() : tensor<2xf64>
  %init = arith.constant dense<0xFFF0000000000000> : tensor<1x1x3xf64>
  // expected-error @+1 {{over a box, which is not all padding}}
  %y = linalg.pooling_ncw_max {strides = dense<2> : vector<1xi64>, dilations = dense<1> : vector<1xi64>}
      ins(%padded, %window : tensor<1x1x6xf64>, tensor<2xf64>) outs(%init : tensor<1x1x3xf64>) -> tensor<1x1x3xf64>
  return %y : tensor<1x1x3xf64>
}
