// RUN: %verify --convert-linalg-to-packed %s | FileCheck %s

// A transposed convolution loops over its input, and multiplies no zero.
// CHECK: #[[WRITES:.*]] = affine_map<(d0, d1) -> (-d0 + d1 * 2 + 1)>
// CHECK-LABEL: @transposed
// CHECK: %[[Y:.*]] = packed.contract %arg0, {{.*}} over [2, 3] reads {{.*}} writes #[[WRITES]]
// CHECK-NEXT: return %[[Y]]
func.func @transposed(%x: tensor<3xf64> {secret.secret}) -> tensor<6xf64> {
  %zeros = arith.constant dense<0.0> : tensor<7xf64>
  %spread = tensor.insert_slice %x into %zeros[1] [3] [2] : tensor<3xf64> into tensor<7xf64>
  %w = arith.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %init = arith.constant dense<0.0> : tensor<6xf64>
  %y = linalg.conv_1d ins(%spread, %w : tensor<7xf64>, tensor<2xf64>) outs(%init : tensor<6xf64>) -> tensor<6xf64>
  return %y : tensor<6xf64>
}

// -----

// A dense layer reads through the flattening before it.
// CHECK-LABEL: @flattened
// CHECK: %[[Y:.*]] = packed.contract %arg0, {{.*}} over [2, 2, 2]
// CHECK-NEXT: return %[[Y]]
func.func @flattened(%x: tensor<2x2xf64> {secret.secret}) -> tensor<2xf64> {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x2xf64> into tensor<4xf64>
  %w = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]> : tensor<2x4xf64>
  %init = arith.constant dense<0.0> : tensor<2xf64>
  %y = linalg.matvec ins(%w, %flat : tensor<2x4xf64>, tensor<4xf64>) outs(%init : tensor<2xf64>) -> tensor<2xf64>
  return %y : tensor<2xf64>
}

// -----

// Each part of a concatenation meets its own weights.
// CHECK-LABEL: @concatenated
// CHECK-NEXT: arith.constant dense<[1.0{{.*}}, 2.0{{.*}}]>
// CHECK-NEXT: packed.contract %arg0
// CHECK-NEXT: arith.constant dense<[3.0{{.*}}, 4.0{{.*}}]>
// CHECK-NEXT: packed.contract %arg1
// CHECK-NEXT: packed.add
// CHECK-NEXT: return
func.func @concatenated(%x: tensor<2xf64> {secret.secret}, %y: tensor<2xf64> {secret.secret}) -> tensor<f64> {
  %both = tensor.concat dim(0) %x, %y : (tensor<2xf64>, tensor<2xf64>) -> tensor<4xf64>
  %w = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf64>
  %init = arith.constant dense<0.0> : tensor<f64>
  %z = linalg.dot ins(%both, %w : tensor<4xf64>, tensor<4xf64>) outs(%init : tensor<f64>) -> tensor<f64>
  return %z : tensor<f64>
}

// -----

// The terms of a sum would each need all the weights, so they are added first.
// CHECK-LABEL: @summed
// CHECK-NEXT: %[[SUM:.*]] = packed.add %arg1, %arg0
// CHECK: packed.contract %[[SUM]]
// CHECK-NEXT: return
func.func @summed(%x: tensor<2xf64> {secret.secret}, %y: tensor<2xf64> {secret.secret}) -> tensor<f64> {
  %sum = arith.addf %y, %x : tensor<2xf64>
  %w = arith.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %init = arith.constant dense<0.0> : tensor<f64>
  %z = linalg.dot ins(%sum, %w : tensor<2xf64>, tensor<2xf64>) outs(%init : tensor<f64>) -> tensor<f64>
  return %z : tensor<f64>
}

// -----

// A batch norm before padding: 2 x + 6 is 2 (x + 3), and the 2 joins the weights.
// CHECK-LABEL: @norm_first
// CHECK-NEXT: arith.constant dense<3.0
// CHECK-NEXT: %[[X:.*]] = packed.add_plain %arg0
// CHECK-NEXT: arith.constant dense<{{\[}}[2.0{{.*}}, 1.0{{.*}}e+01]]>
// CHECK-NEXT: packed.contract %[[X]]
// CHECK-NEXT: return
func.func @norm_first(%x: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  %two = arith.constant dense<2.0> : tensor<4xf64>
  %six = arith.constant dense<6.0> : tensor<4xf64>
  %scaled = arith.mulf %x, %two : tensor<4xf64>
  %norm = arith.addf %scaled, %six : tensor<4xf64>
  %zero = arith.constant 0.0 : f64
  %padded = tensor.pad %norm low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : f64
  } : tensor<4xf64> to tensor<5xf64>
  %w = arith.constant dense<[1.0, 5.0]> : tensor<2xf64>
  %init = arith.constant dense<0.0> : tensor<4xf64>
  %y = linalg.conv_1d ins(%padded, %w : tensor<5xf64>, tensor<2xf64>) outs(%init : tensor<4xf64>) -> tensor<4xf64>
  return %y : tensor<4xf64>
}

// -----

// Dividing the bias by a tiny factor would cost precision, so this one takes a level.
// CHECK-LABEL: @tiny_factor
// CHECK: %[[Y:.*]] = packed.contract %arg0
// CHECK: packed.add_plain %[[Y]]
func.func @tiny_factor(%x: tensor<2xf64> {secret.secret}) -> tensor<3xf64> {
  %factors = arith.constant dense<[1.0, 0.001]> : tensor<2xf64>
  %ones = arith.constant dense<1.0> : tensor<2xf64>
  %scaled = arith.mulf %x, %factors : tensor<2xf64>
  %norm = arith.addf %scaled, %ones : tensor<2xf64>
  %zero = arith.constant 0.0 : f64
  %padded = tensor.pad %norm low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : f64
  } : tensor<2xf64> to tensor<3xf64>
  return %padded : tensor<3xf64>
}
