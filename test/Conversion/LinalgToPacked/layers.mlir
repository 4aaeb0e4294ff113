// RUN: %verify --convert-linalg-to-packed %s | FileCheck %s

// Padding goes into the map, and a factor for each channel into the weights.
// CHECK: #[[READS:.*]] = affine_map<(d0, d1, d2) -> (d1 + d2 - 1)>
// CHECK-LABEL: @folds
// CHECK-NEXT: %[[W:.*]] = arith.constant dense<{{\[}}{{\[}}[2.0{{.*}}, 4.0{{.*}}]], {{\[}}[3.0{{.*}}e+01, 4.0{{.*}}e+01]]]> : tensor<2x1x2xf64>
// CHECK-NEXT: %[[Y:.*]] = packed.contract %arg0, %[[W]] over [2, 4, 2] reads #[[READS]]
// CHECK-NEXT: %[[B:.*]] = arith.constant dense<5.0{{.*}}> : tensor<1x1xf64>
// CHECK-NEXT: %[[Z:.*]] = packed.add_plain %[[Y]], %[[B]]
// CHECK-NEXT: return %[[Z]]
func.func @folds(%x: tensor<4xf64> {secret.secret}) -> tensor<2x4xf64> {
  %zero = arith.constant 0.0 : f64
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf64>
  %init = arith.constant dense<0.0> : tensor<2x4xf64>
  %padded = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : f64
  } : tensor<4xf64> to tensor<5xf64>
  %y = linalg.generic {
      indexing_maps = [affine_map<(o, p, k) -> (p + k)>, affine_map<(o, p, k) -> (o, k)>, affine_map<(o, p, k) -> (o, p)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%padded, %w : tensor<5xf64>, tensor<2x2xf64>) outs(%init : tensor<2x4xf64>) {
  ^bb0(%a: f64, %b: f64, %sum: f64):
    %product = arith.mulf %a, %b : f64
    %next = arith.addf %sum, %product : f64
    linalg.yield %next : f64
  } -> tensor<2x4xf64>
  %scale = arith.constant dense<[[2.0, 2.0, 2.0, 2.0], [10.0, 10.0, 10.0, 10.0]]> : tensor<2x4xf64>
  %bias = arith.constant dense<5.0> : tensor<2x4xf64>
  %scaled = arith.mulf %y, %scale : tensor<2x4xf64>
  %z = arith.addf %scaled, %bias : tensor<2x4xf64>
  return %z : tensor<2x4xf64>
}

// -----

// A factor for each pixel would multiply the weights, so it stays apart.
// CHECK-LABEL: @per_pixel
// CHECK: %[[Y:.*]] = packed.contract %arg0, {{.*}} tensor<1x2x2xf64> ->
// CHECK: packed.contract %[[Y]], {{.*}} tensor<3x1xf64> ->
func.func @per_pixel(%x: tensor<3x2xf64> {secret.secret}) -> tensor<3x2xf64> {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf64>
  %init = arith.constant dense<0.0> : tensor<3x2xf64>
  %y = linalg.matmul ins(%x, %w : tensor<3x2xf64>, tensor<2x2xf64>) outs(%init : tensor<3x2xf64>) -> tensor<3x2xf64>
  %rows = arith.constant dense<[[1.0, 1.0], [2.0, 2.0], [3.0, 3.0]]> : tensor<3x2xf64>
  %z = arith.mulf %y, %rows : tensor<3x2xf64>
  return %z : tensor<3x2xf64>
}

// -----

// The source of a slice goes on beyond its ends, so the loops stop at them.
// CHECK-LABEL: @padded_slice
// CHECK: %[[Y:.*]] = packed.contract %arg0, {{.*}} over [2] {{.*}} -> !packed.tensor<[4]>
// CHECK-NEXT: return %[[Y]]
func.func @padded_slice(%x: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  %zero = arith.constant 0.0 : f64
  %slice = tensor.extract_slice %x[1] [2] [1] : tensor<4xf64> to tensor<2xf64>
  %padded = tensor.pad %slice low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %zero : f64
  } : tensor<2xf64> to tensor<4xf64>
  return %padded : tensor<4xf64>
}

// -----

// CHECK-LABEL: @functions
// CHECK-NEXT: %[[F:.*]] = packed.map %arg0 "x * tanh(x)"
// CHECK-NEXT: %[[P:.*]] = packed.mul %[[F]], %arg1
// CHECK-NEXT: packed.promise %[[P]] in [-1.0{{.*}}, 1.0{{.*}}]
func.func @functions(%x: tensor<4xf64> {secret.secret}, %y: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  %t = math.tanh %x : tensor<4xf64>
  %f = arith.mulf %x, %t : tensor<4xf64>
  %p = arith.mulf %f, %y {he.range = [-1, 1]} : tensor<4xf64>
  return %p : tensor<4xf64>
}

// -----

func.func @two_secrets(%x: tensor<4xf64> {secret.secret}, %y: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  // expected-error @+1 {{must be a function of one secret tensor}}
  %z = math.atan2 %x, %y : tensor<4xf64>
  return %z : tensor<4xf64>
}

// -----

// expected-error @+1 {{every argument must be a tensor of floats}}
func.func @scalar(%x: tensor<4xf64> {secret.secret}, %w: f64) -> tensor<4xf64> {
  return %x : tensor<4xf64>
}

// -----

func.func @public_divisor(%x: tensor<4xf64> {secret.secret}, %w: tensor<4xf64>) -> tensor<4xf64> {
  // expected-error @+1 {{may only move a public argument, multiply a secret by it, or add it to a secret}}
  %z = arith.divf %x, %w : tensor<4xf64>
  return %z : tensor<4xf64>
}

// -----

// Only a maximum can ignore this padding.
func.func @padded_with_infinity(%x: tensor<2xf64> {secret.secret}) -> tensor<3xf64> {
  %least = arith.constant 0xFFF0000000000000 : f64
  // expected-error @+1 {{may mix secrets only with finite real numbers}}
  %padded = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %least : f64
  } : tensor<2xf64> to tensor<3xf64>
  return %padded : tensor<3xf64>
}

// -----

// MLIR's verifier accepts this map, whose first and last points are within bounds.
func.func @out_of_bounds(%x: tensor<2xf64> {secret.secret}) -> tensor<2xf64> {
  %w = arith.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %init = arith.constant dense<0.0> : tensor<2xf64>
  // expected-error @+1 {{index -1 is out of bounds: dimension 0 of 'tensor<2xf64>' has size 2}}
  %y = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i - j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %w : tensor<2xf64>, tensor<2xf64>) outs(%init : tensor<2xf64>) {
  ^bb0(%a: f64, %b: f64, %sum: f64):
    %product = arith.mulf %a, %b : f64
    %next = arith.addf %sum, %product : f64
    linalg.yield %next : f64
  } -> tensor<2xf64>
  return %y : tensor<2xf64>
}
