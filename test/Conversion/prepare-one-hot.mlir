// RUN: he-opt %s --split-input-file --he-prepare --verify-diagnostics | FileCheck %s

// The range is that of the table, and a result is one of the table's entries.
// CHECK-LABEL: @read(
// CHECK-SAME: tensor<3xf64> {ckks.one_hot = {he.range = [0.000000e+00, 2.000000e+00]
// CHECK-SAME: he.range = [0.000000e+00, 1.000000e+00]
// CHECK-NOT: arith.cmp
// CHECK: linalg.generic {{.*}}"reduction"{{.*}} {he.proved, he.range = [-1.000000e+00, 2.000000e+00]}
// CHECK-NOT: arith.cmp
// CHECK: return
func.func @read(%i: index {secret.secret}) -> f64 {
  %table = arith.constant dense<[0.5, -1.0, 2.0]> : tensor<3xf64>
  %entry = tensor.extract %table[%i] : tensor<3xf64>
  return %entry : f64
}

// -----

// Vectors of 1,001 elements are not worth three comparisons.
// CHECK-LABEL: @wide_range(
// CHECK-NOT: ckks.one_hot
// CHECK: arith.cmpf oeq
func.func @wide_range(%i: index {secret.secret, he.range = [0.0, 1000.0]}) -> f64 {
  %table = arith.constant dense<[0.5, -1.0, 2.0]> : tensor<3xf64>
  %last = arith.constant 2 : index
  %clamped = arith.minsi %i, %last : index
  %entry = tensor.extract %table[%clamped] : tensor<3xf64>
  return %entry : f64
}

// -----

// CHECK-LABEL: @sum_of_two_elements(
// CHECK-NOT: ckks.one_hot
// CHECK: arith.cmpf oeq
func.func @sum_of_two_elements(%x: tensor<2xindex> {secret.secret, he.range = [0.0, 1.0]}) -> f64 {
  %table = arith.constant dense<[0.5, -1.0, 2.0]> : tensor<3xf64>
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %a = tensor.extract %x[%zero] : tensor<2xindex>
  %b = tensor.extract %x[%one] : tensor<2xindex>
  %i = arith.addi %a, %b : index
  %entry = tensor.extract %table[%i] : tensor<3xf64>
  return %entry : f64
}

// -----

// CHECK-LABEL: @public_index(
// CHECK-NOT: ckks.one_hot
// CHECK: arith.cmpf oeq
func.func @public_index(%x: tensor<3xf64> {secret.secret, he.range = [0.0, 1.0]}, %i: index) -> f64 {
  %entry = tensor.extract %x[%i] : tensor<3xf64>
  return %entry : f64
}

// -----

// CHECK-LABEL: @one_test(
// CHECK-NOT: ckks.one_hot
// CHECK: arith.cmpf oeq
func.func @one_test(%i: i64 {secret.secret, he.range = [0.0, 3.0]}) -> i1 {
  %two = arith.constant 2 : i64
  %is_two = arith.cmpi eq, %i, %two : i64
  return %is_two : i1
}

// -----

func.func @out_of_bounds(%i: index {secret.secret, he.range = [0.0, 3.0]}) -> f64 {
  %table = arith.constant dense<[0.5, -1.0, 2.0]> : tensor<3xf64>
  // expected-error @+1 {{this index may be anywhere in [0, 3], but its dimension has size 3}}
  %entry = tensor.extract %table[%i] : tensor<3xf64>
  return %entry : f64
}

// -----

// expected-error @+1 {{ckks.one_hot must be on an argument, and have an he.range with a whole number for each index}}
func.func @wrong_length(%x: tensor<3xf64> {secret.secret, ckks.one_hot = {he.range = [0.0, 3.0]}}) -> tensor<3xf64> {
  return %x : tensor<3xf64>
}
