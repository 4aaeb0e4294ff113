// RUN: he-opt %s --split-input-file --verify-diagnostics | he-opt --split-input-file | FileCheck %s

// CHECK: he.sort %{{.*}} dimension 1 descending : tensor<2x9xf32> -> tensor<2x3xf32>
// CHECK: he.argsort %{{.*}} dimension 1 from 4 {later_first} : tensor<2x9xf32> -> tensor<2x1xi64>
func.func @places(%x: tensor<2x9xf32>) {
  %top = he.sort %x dimension 1 descending : tensor<2x9xf32> -> tensor<2x3xf32>
  %median = he.argsort %x dimension 1 from 4 {later_first} : tensor<2x9xf32> -> tensor<2x1xi64>
  return
}

// -----

func.func @past_the_end(%x: tensor<9xf32>) {
  // expected-error @+1 {{must keep places that its input has}}
  %y = he.sort %x dimension 0 from 7 : tensor<9xf32> -> tensor<3xf32>
  return
}

// -----

func.func @dimension(%x: tensor<9xf32>) {
  // expected-error @+1 {{needs a dimension that its input and result have}}
  %y = he.argsort %x dimension 1 : tensor<9xf32> -> tensor<9xi64>
  return
}
