// RUN: he-opt %s --convert-tensor-to-ckks | FileCheck %s

!v = tensor<3xf64>

// CHECK-LABEL: func @elementwise
// CHECK-SAME: %arg0: !ckks.ct<4> {he.shape = array<i64: 3>}
// CHECK-SAME: -> (!ckks.ct<4> {he.shape = array<i64: 3>})
// CHECK-NEXT: %[[A:.*]] = ckks.add %arg0, %arg1
// CHECK-NEXT: %[[B:.*]] = ckks.mul %[[A]], %arg0
// CHECK-NEXT: %[[C:.*]] = ckks.sub %[[B]], %arg1
// CHECK-NEXT: %[[D:.*]] = ckks.negate %[[C]]
// CHECK-NEXT: ckks.promise %[[D]] first 3 in [1.000000e+00, 2.000000e+00]
func.func @elementwise(%x: !v {secret.secret}, %y: !v {secret.secret}) -> !v {
  %0 = arith.addf %x, %y : !v
  %1 = arith.mulf %0, %x : !v
  %2 = arith.subf %1, %y : !v
  %3 = arith.negf %2 {he.range = [1.0, 2.0]} : !v
  return %3 : !v
}

// Constants are combined in the clear. An addend is padded with zero, but a
// factor stays a splat, which needs no level.
// CHECK-LABEL: func @constants
// CHECK-NEXT: %[[ADDEND:.*]] = arith.constant dense<[4.000000e+00, 4.000000e+00, 4.000000e+00, 0.000000e+00]>
// CHECK-NEXT: ckks.add_plain %arg0, %[[ADDEND]]
// CHECK-NEXT: %[[FACTOR:.*]] = arith.constant dense<2.000000e+00> : tensor<4xf64>
// CHECK-NEXT: ckks.mul_plain %{{.*}}, %[[FACTOR]]
func.func @constants(%x: !v {secret.secret}) -> !v {
  %two = arith.constant dense<2.0> : !v
  %four = arith.mulf %two, %two : !v
  %0 = arith.addf %four, %x : !v
  %1 = arith.mulf %two, %0 : !v
  return %1 : !v
}

// CHECK-LABEL: func @dot
// CHECK-SAME: -> (!ckks.ct<1> {he.shape = array<i64>})
// CHECK: ckks.mul %arg0, %arg0
// CHECK: ckks.sum {{.*}} : !ckks.ct<4> -> !ckks.ct<1>
func.func @dot(%x: !v {secret.secret}) -> tensor<f64> {
  %zero = arith.constant dense<0.0> : tensor<f64>
  %0 = linalg.dot ins(%x, %x : !v, !v) outs(%zero : tensor<f64>) -> tensor<f64>
  return %0 : tensor<f64>
}

// Both shapes take as many diagonals as the shorter side has slots.
// CHECK-LABEL: func @tall
// CHECK: ckks.resize %arg0 : !ckks.ct<4> -> !ckks.ct<32>
// CHECK: ckks.linear_transform {{.*}} : !ckks.ct<32>, tensor<4x32xf64>
// CHECK-NOT: ckks.sum
func.func @tall(%x: !v {secret.secret}) -> tensor<20xf64> {
  %w = arith.constant dense<1.0> : tensor<20x3xf64>
  %zero = arith.constant dense<0.0> : tensor<20xf64>
  %0 = linalg.matvec ins(%w, %x : tensor<20x3xf64>, !v) outs(%zero : tensor<20xf64>) -> tensor<20xf64>
  return %0 : tensor<20xf64>
}

// CHECK-LABEL: func @wide
// CHECK: ckks.linear_transform %arg0, {{.*}} : !ckks.ct<32>, tensor<4x32xf64>
// CHECK: ckks.sum {{.*}} : !ckks.ct<32> -> !ckks.ct<4>
func.func @wide(%x: tensor<20xf64> {secret.secret}) -> !v {
  %w = arith.constant dense<1.0> : tensor<3x20xf64>
  %zero = arith.constant dense<0.0> : !v
  %0 = linalg.matvec ins(%w, %x : tensor<3x20xf64>, tensor<20xf64>) outs(%zero : !v) -> !v
  return %0 : !v
}

// The f32 nearest to 0.1 is above it, and must be in range.
// CHECK-LABEL: func @single_precision
// CHECK-SAME: he.range = [0.000000e+00, 0.100000001{{[0-9]*}}]
func.func @single_precision(%x: f32 {secret.secret, he.range = [0.0, 0.1]}) -> f32 {
  return %x : f32
}

// CHECK-LABEL: func @no_secret
// CHECK-NEXT: arith.mulf
func.func @no_secret(%x: !v) -> !v {
  %0 = arith.mulf %x, %x : !v
  return %0 : !v
}

// CHECK-LABEL: func @contiguous_slice
// CHECK-NEXT: %[[MASK:.*]] = arith.constant dense<[0.{{0*}}e+00, 0.{{0*}}e+00, 0.{{0*}}e+00, 1.{{0*}}e+00, 1.{{0*}}e+00, 1.{{0*}}e+00, 0.{{0*}}e+00, 0.{{0*}}e+00]>
// CHECK-NEXT: ckks.mul_plain %arg0, %[[MASK]]
// CHECK-NEXT: ckks.sum {{.*}} : !ckks.ct<8> -> !ckks.ct<4>
// CHECK-NEXT: ckks.rotate {{.*}} by 3
func.func @contiguous_slice(%x: tensor<7xf64> {secret.secret}) -> !v {
  %0 = tensor.extract_slice %x[3] [3] [1] : tensor<7xf64> to !v
  return %0 : !v
}

// CHECK-LABEL: func @column
// CHECK: ckks.linear_transform %arg0, {{.*}} at [0, 1, 3]
// CHECK-NEXT: ckks.sum {{.*}} : !ckks.ct<16> -> !ckks.ct<4>
func.func @column(%x: tensor<3x4xf64> {secret.secret}) -> !v {
  %0 = tensor.extract_slice %x[0, 1] [3, 1] [1, 1] : tensor<3x4xf64> to !v
  return %0 : !v
}
