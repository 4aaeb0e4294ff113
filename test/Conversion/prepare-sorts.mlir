// RUN: he-opt %s --he-prepare --split-input-file --verify-diagnostics | FileCheck %s

// A top-k is exported as a whole sort and a slice. Only the slice is computed.
// CHECK-LABEL: @top_three
// CHECK: he.sort %arg0 dimension 0 descending from 1 : tensor<8xf32> -> tensor<3xf32>
// CHECK-NOT: he.argsort
func.func @top_three(%x: tensor<8xf32> {secret.secret, he.range = [0.0, 1.0]}) -> tensor<3xf32> {
  %labels = arith.constant dense<[7, 6, 5, 4, 3, 2, 1, 0]> : tensor<8xi64>
  %sorted:2 = tm_tensor.sort dimension(0) outs(%x, %labels : tensor<8xf32>, tensor<8xi64>) {
  ^bb0(%a: f32, %b: f32, %i: i64, %j: i64):
    %ordered = arith.cmpf oge, %a, %b : f32
    tm_tensor.yield %ordered : i1
  } -> tensor<8xf32>, tensor<8xi64>
  %top = tensor.extract_slice %sorted#0[1] [3] [1] : tensor<8xf32> to tensor<3xf32>
  return %top : tensor<3xf32>
}

// -----

// A sort with another user keeps all of its places.
// CHECK-LABEL: @whole
// CHECK: he.sort %arg0 dimension 0 : tensor<8xf32> -> tensor<8xf32>
func.func @whole(%x: tensor<8xf32> {secret.secret, he.range = [0.0, 1.0]}) -> (tensor<3xf32>, tensor<8xf32>) {
  %sorted = he.sort %x dimension 0 : tensor<8xf32> -> tensor<8xf32>
  %top = tensor.extract_slice %sorted[0] [3] [1] : tensor<8xf32> to tensor<3xf32>
  return %top, %sorted : tensor<3xf32>, tensor<8xf32>
}

// -----

// With >=, the last of equal maxima wins.
// CHECK-LABEL: @last_argmax
// CHECK: he.argsort %arg0 dimension 0 descending {later_first} : tensor<8xf64> -> tensor<1xf64>
// CHECK-NOT: arith.maximumf
#each = affine_map<(i) -> (i)>
#one = affine_map<(i) -> ()>
func.func @last_argmax(%x: tensor<8xf64> {secret.secret, he.range = [0.0, 1.0]}) -> tensor<index> {
  %least = arith.constant dense<0xFFF0000000000000> : tensor<f64>
  %zero = arith.constant dense<0> : tensor<index>
  %best:2 = linalg.generic {indexing_maps = [#each, #one, #one], iterator_types = ["reduction"]}
      ins(%x : tensor<8xf64>) outs(%least, %zero : tensor<f64>, tensor<index>) {
  ^bb0(%score: f64, %maximum: f64, %index: index):
    %i = linalg.index 0 : index
    %greater = arith.maximumf %score, %maximum : f64
    %wins = arith.cmpf oge, %score, %maximum : f64
    %next = arith.select %wins, %i, %index : index
    linalg.yield %greater, %next : f64, index
  } -> (tensor<f64>, tensor<index>)
  return %best#1 : tensor<index>
}

// -----

func.func @by_the_second(%x: tensor<8xf32> {secret.secret}, %y: tensor<8xf32> {secret.secret}) -> tensor<8xf32> {
  // expected-error @+1 {{a sort must order static tensors by <= or >= on the elements of the first}}
  %sorted:2 = tm_tensor.sort dimension(0) outs(%x, %y : tensor<8xf32>, tensor<8xf32>) {
  ^bb0(%a: f32, %b: f32, %c: f32, %d: f32):
    %ordered = arith.cmpf ole, %c, %d : f32
    tm_tensor.yield %ordered : i1
  } -> tensor<8xf32>, tensor<8xf32>
  return %sorted#0 : tensor<8xf32>
}

// -----

func.func @part_of_a_row(%x: tensor<4x4xf32> {secret.secret}, %updates: tensor<1x2xf32> {secret.secret}) -> tensor<4x4xf32> {
  %rows = arith.constant dense<1> : tensor<1x1xi32>
  // expected-error @+1 {{a scatter must update single elements, or whole slices, of a static tensor}}
  %y = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true)
      ins(%updates, %rows : tensor<1x2xf32>, tensor<1x1xi32>) outs(%x : tensor<4x4xf32>) {
  ^bb0(%new: f32, %old: f32):
    tm_tensor.yield %new : f32
  } -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}
