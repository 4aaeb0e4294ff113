// RUN: split-file %s %t
// RUN: he-opt %t/layers.mlir --packed-calibrate | FileCheck %s
// RUN: he-opt %t/layers.mlir --packed-calibrate=agreement=0.5 | FileCheck %s --check-prefix=LOOSE
// RUN: he-opt %t/no-samples.mlir --packed-calibrate | FileCheck %s --check-prefix=NONE
// RUN: not he-opt %t/no-samples.mlir --packed-calibrate=agreement=0.9 2>&1 | FileCheck %s --check-prefix=ERROR

// The padded convolution takes the samples to [2, 3], [-2, -5], [0, 0] and [1, 1.5].
// CHECK: %[[Y:.*]] = packed.contract
// CHECK-NEXT: %[[P:.*]] = packed.promise %[[Y]] in [-5.0{{0*}}e+00, 3.0{{0*}}e+00] {trusted = array<f64: -{{[1-9][0-9]\.}}
// CHECK-NEXT: %[[Z:.*]] = packed.map %[[P]]
// CHECK-NEXT: %[[R:.*]] = packed.promise %[[Z]] in [0.0{{0*}}e+00, 3.0{{0*}}e+00]
// CHECK-NEXT: return %[[R]]

// An agreement that allows many refusals has narrower margins.
// LOOSE: packed.promise {{.*}} {trusted = array<f64: -{{1[0-9]\.}}

// NONE-NOT: packed.promise
// ERROR: error: --agreement needs samples

//--- layers.mlir
func.func @f(%x: !packed.tensor<[2]>) -> !packed.tensor<[2]> attributes {
    ckks.samples = [dense<[[1.0, 1.0], [-1.0, -2.0], [0.0, 0.0], [0.5, 0.5]]> : tensor<4x2xf64>]} {
  %w = arith.constant dense<[[1.0, 2.0]]> : tensor<1x2xf64>
  %y = packed.contract %x, %w over [2, 2] reads affine_map<(p, k) -> (p + k - 1)> writes affine_map<(p, k) -> (p)>
      : !packed.tensor<[2]>, tensor<1x2xf64> -> !packed.tensor<[2]>
  %z = packed.map %y "max(x, 0)" : !packed.tensor<[2]>
  return %z : !packed.tensor<[2]>
}

//--- no-samples.mlir
func.func @f(%x: !packed.tensor<[2]>) -> !packed.tensor<[2]> {
  %z = packed.map %x "max(x, 0)" : !packed.tensor<[2]>
  return %z : !packed.tensor<[2]>
}
