// RUN: he-opt %s --he-prepare --split-input-file | FileCheck %s

// CHECK-LABEL: @narrow
// CHECK-NOT: arith.maximumf
// CHECK: math.exp %arg0
// CHECK: {he.proved, he.range = [0.000000e+00, 1.000000e+00]}
// CHECK-NEXT: return
!v = tensor<4xf64>
func.func @narrow(%x: !v {secret.secret, he.range = [-2.0, 2.0]}) -> !v {
  %least = arith.constant dense<0xFFF0000000000000> : tensor<f64>
  %start = arith.constant dense<0.0> : tensor<f64>
  %maximum = linalg.reduce { arith.maximumf } ins(%x : !v) outs(%least : tensor<f64>) dimensions = [0]
  %maxima = linalg.broadcast ins(%maximum : tensor<f64>) outs(%x : !v) dimensions = [0]
  %shifted = arith.subf %x, %maxima : !v
  %powers = math.exp %shifted : !v
  %sum = linalg.reduce { arith.addf } ins(%powers : !v) outs(%start : tensor<f64>) dimensions = [0]
  %sums = linalg.broadcast ins(%sum : tensor<f64>) outs(%x : !v) dimensions = [0]
  %y = arith.divf %powers, %sums : !v
  return %y : !v
}

// -----

// Wide scores are moved to zero and halved, and their softmax is squared.
// CHECK-LABEL: @wide
// CHECK-NOT: arith.maximumf
// CHECK: dense<1.080000e+02>
// CHECK: dense<5.000000e-01>
// CHECK: math.exp
// CHECK: arith.mulf %[[SHARES:[0-9]+]], %[[SHARES]]
// CHECK: {he.proved, he.range = [2.500000e-01, 1.000000e+00]}
!v = tensor<4xf64>
func.func @wide(%x: !v {secret.secret, he.range = [100.0, 116.0]}) -> !v {
  %least = arith.constant dense<0xFFF0000000000000> : tensor<f64>
  %start = arith.constant dense<0.0> : tensor<f64>
  %maximum = linalg.reduce { arith.maximumf } ins(%x : !v) outs(%least : tensor<f64>) dimensions = [0]
  %maxima = linalg.broadcast ins(%maximum : tensor<f64>) outs(%x : !v) dimensions = [0]
  %shifted = arith.subf %x, %maxima : !v
  %powers = math.exp %shifted : !v
  %sum = linalg.reduce { arith.addf } ins(%powers : !v) outs(%start : tensor<f64>) dimensions = [0]
  %sums = linalg.broadcast ins(%sum : tensor<f64>) outs(%x : !v) dimensions = [0]
  %y = arith.divf %powers, %sums : !v
  return %y : !v
}

// -----

// With more in the divisor, the maximum does not cancel.
// CHECK-LABEL: @not_a_softmax
// CHECK: arith.maximumf
!v = tensor<4xf64>
func.func @not_a_softmax(%x: !v {secret.secret, he.range = [-2.0, 2.0]}) -> !v {
  %least = arith.constant dense<0xFFF0000000000000> : tensor<f64>
  %start = arith.constant dense<1.0e-3> : tensor<f64>
  %maximum = linalg.reduce { arith.maximumf } ins(%x : !v) outs(%least : tensor<f64>) dimensions = [0]
  %maxima = linalg.broadcast ins(%maximum : tensor<f64>) outs(%x : !v) dimensions = [0]
  %shifted = arith.subf %x, %maxima : !v
  %powers = math.exp %shifted : !v
  %sum = linalg.reduce { arith.addf } ins(%powers : !v) outs(%start : tensor<f64>) dimensions = [0]
  %sums = linalg.broadcast ins(%sum : tensor<f64>) outs(%x : !v) dimensions = [0]
  %y = arith.divf %powers, %sums : !v
  return %y : !v
}
