// RUN: %verify --packed-assign-layouts=log-n=10 --mlir-print-local-scope %s | FileCheck %s

// A batch fills the slots, and each feature gets a ciphertext.
// CHECK-LABEL: @batch
// CHECK-SAME: !packed.tensor<[512, 3], #packed.layout<512, [d1 mod 3 * 512, d0 mod 512 * 1]>>
// CHECK-SAME: -> !packed.tensor<[512, 2], #packed.layout<512, [d1 mod 2 * 512, d0 mod 512 * 1]>>
// CHECK-NOT: convert_layout
func.func @batch(%x: !packed.tensor<[512, 3]>) -> !packed.tensor<[512, 2]> {
  %w = arith.constant dense<[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]]> : tensor<1x2x3xf64>
  %y = packed.contract %x, %w over [512, 2, 3] reads affine_map<(r, o, i) -> (r, i)> writes affine_map<(r, o, i) -> (r, o)>
      : !packed.tensor<[512, 3]>, tensor<1x2x3xf64> -> !packed.tensor<[512, 2]>
  return %y : !packed.tensor<[512, 2]>
}

// -----

!even = !packed.tensor<[4], #packed.layout<8, [d0 mod 4 * 2]>>
!dense = !packed.tensor<[4], #packed.layout<8, [d0 mod 4 * 1]>>

// Layouts that are written by hand stay, so one operand is converted.
// CHECK-LABEL: @converts
// CHECK-NEXT: %[[Y:.*]] = packed.convert_layout %arg1 : {{.*}} * 1]>> -> {{.*}} * 2]>>
// CHECK-NEXT: packed.add %arg0, %[[Y]]
func.func @converts(%x: !even, %y: !dense) -> !packed.tensor<[4]> {
  %z = packed.add %x, %y : !even, !dense -> !packed.tensor<[4]>
  return %z : !packed.tensor<[4]>
}

// A contraction writes its result where the other operand is, at no further level.
// CHECK-LABEL: @adopts
// CHECK-NOT: convert_layout
// CHECK: packed.contract %arg1{{.*}} -> !packed.tensor<[4], #packed.layout<8, [d0 mod 4 * 2]>>
// CHECK-NOT: convert_layout
func.func @adopts(%x: !even, %y: !dense) -> !packed.tensor<[4]> {
  %w = arith.constant dense<[[1.0, 2.0]]> : tensor<1x2xf64>
  %c = packed.contract %y, %w over [4, 2] reads affine_map<(p, k) -> (p + k)> writes affine_map<(p, k) -> (p)>
      : !dense, tensor<1x2xf64> -> !packed.tensor<[4]>
  %z = packed.add %x, %c : !even, !packed.tensor<[4]> -> !packed.tensor<[4]>
  return %z : !packed.tensor<[4]>
}

// -----

// Each tensor has its own number of slots, so a narrow result repeats in the ring.
// CHECK-LABEL: @narrows
// CHECK-SAME: !packed.tensor<[256], #packed.layout<256, [d0 mod 256 * 1]>>
// CHECK-SAME: -> !packed.tensor<[4], #packed.layout<4, [d0 mod 4 * 1]>>
func.func @narrows(%x: !packed.tensor<[256]>) -> !packed.tensor<[4]> {
  %w = arith.constant dense<0.5> : tensor<4x256xf64>
  %y = packed.contract %x, %w over [4, 256] reads affine_map<(o, i) -> (i)> writes affine_map<(o, i) -> (o)>
      : !packed.tensor<[256]>, tensor<4x256xf64> -> !packed.tensor<[4]>
  return %y : !packed.tensor<[4]>
}

// -----

!in = !packed.tensor<[4, 128], #packed.layout<512, [d0 mod 4 * 128, d1 mod 128 * 1]>>
!out = !packed.tensor<[8, 64]>

// The shortcut alone would leave its channels where they are. But the activation after the sum is
// priced by its ciphertexts, so channels fill the gaps of the stride.
// CHECK-LABEL: @residual
// CHECK-SAME: -> !packed.tensor<[8, 64], #packed.layout<512, [d0 mod 4 * 128, d1 mod 64 * 2, d0 div 4 mod 2 * 1]>>
// CHECK-NOT: convert_layout
func.func @residual(%x: !in) -> !out {
  %one = arith.constant dense<1.0> : tensor<1x1xf64>
  %w = arith.constant dense<0.5> : tensor<8x1x4x3xf64>
  %shortcut = packed.contract %x, %one over [8, 64] reads affine_map<(o, p) -> (o - 2, 2 * p)> writes affine_map<(o, p) -> (o, p)>
      : !in, tensor<1x1xf64> -> !out
  %c = packed.contract %x, %w over [8, 64, 4, 3] reads affine_map<(o, p, i, k) -> (i, 2 * p + k - 1)>
      writes affine_map<(o, p, i, k) -> (o, p)> : !in, tensor<8x1x4x3xf64> -> !out
  %sum = packed.add %shortcut, %c : !out
  %y = packed.map %sum "max(x, 0)" : !out
  return %y : !out
}

// -----

// The rows of a sum go in the high slots and across ciphertexts, which are simply added.
// CHECK-LABEL: @column_sums
// CHECK-SAME: !packed.tensor<[1000, 8], #packed.layout<{{[0-9]+}}, [{{.*}}, d1 mod 8 * 1]>>
// CHECK-SAME: -> !packed.tensor<[8], #packed.layout<8, [d0 mod 8 * 1]>>
func.func @column_sums(%x: !packed.tensor<[1000, 8]>) -> !packed.tensor<[8]> {
  %one = arith.constant dense<1.0> : tensor<1x1xf64>
  %y = packed.contract %x, %one over [1000, 8] reads affine_map<(r, c) -> (r, c)> writes affine_map<(r, c) -> (c)>
      : !packed.tensor<[1000, 8]>, tensor<1x1xf64> -> !packed.tensor<[8]>
  return %y : !packed.tensor<[8]>
}

// -----

!rows = !packed.tensor<[32, 32], #packed.layout<1024, [d0 mod 32 * 32, d1 mod 32 * 1]>>
!any = !packed.tensor<[32, 32]>

// To transpose its result as well, each tap would need 63 diagonals. One conversion does for all.
// CHECK-LABEL: @converts_result
// CHECK: %[[C:.*]] = packed.contract {{.*}} -> !packed.tensor<[32, 32], #packed.layout<1024, [d1 mod 32 * 32, d0 mod 32 * 1]>>
// CHECK-NEXT: %[[T:.*]] = packed.convert_layout %[[C]]
// CHECK-NEXT: packed.add %arg0, %[[T]]
func.func @converts_result(%x: !rows) -> !any {
  %w = arith.constant dense<0.5> : tensor<1x1x15xf64>
  %c = packed.contract %x, %w over [32, 32, 15] reads affine_map<(p, q, k) -> (p, q + k)> writes affine_map<(p, q, k) -> (q, p)>
      : !rows, tensor<1x1x15xf64> -> !any
  %y = packed.add %x, %c : !rows, !any -> !any
  return %y : !any
}

// -----

func.func @too_large(%x: !packed.tensor<[4096]>) -> !packed.tensor<[4096]> {
  %one = arith.constant dense<1.0> : tensor<1x1xf64>
  // expected-error @+1 {{more than 8388608 weights in its diagonals}}
  %y = packed.contract %x, %one over [4096, 4096] reads affine_map<(p, k) -> (4095 - p - k)> writes affine_map<(p, k) -> (p + k)>
      : !packed.tensor<[4096]>, tensor<1x1xf64> -> !packed.tensor<[4096]>
  return %y : !packed.tensor<[4096]>
}
