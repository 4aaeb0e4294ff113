// RUN: %verify --convert-packed-to-ckks %s | FileCheck %s

!row = !packed.tensor<[4], #packed.layout<4, [d0 mod 4 * 1]>>

// The main diagonal meets every element, so it is a scalar. The other is one tile.
// CHECK-LABEL: @diagonals
// CHECK-SAME: he.shape = array<i64: 4>
// CHECK-DAG: %[[TWO:.*]] = arith.constant dense<2.0
// CHECK-DAG: ckks.mul_plain %arg0, %[[TWO]]
// CHECK-DAG: %[[NEXT:.*]] = ckks.rotate %arg0 by 1
// CHECK-DAG: %[[TILE:.*]] = ckks.tiles <4, strides [1], starts [0], counts [3], values [3.0
// CHECK-DAG: ckks.mul_plain %[[NEXT]], %[[TILE]]
func.func @diagonals(%x: !row) -> !row {
  %w = arith.constant dense<[[2.0, 3.0]]> : tensor<1x2xf64>
  %y = packed.contract %x, %w over [4, 2] reads affine_map<(p, k) -> (p + k)> writes affine_map<(p, k) -> (p)>
      : !row, tensor<1x2xf64> -> !row
  return %y : !row
}

// -----

!in = !packed.tensor<[3, 2], #packed.layout<4, [d1 mod 2 * 4, d0 mod 3 * 1]>>
!out = !packed.tensor<[3], #packed.layout<4, [d0 mod 3 * 1]>>

// A ciphertext for each feature takes no rotation, and no plaintext but the bias.
// CHECK-LABEL: @batch
// CHECK-SAME: he.parts = 2
// CHECK-NOT: ckks.{{rotate|tiles}}
// CHECK: %[[BIAS:.*]] = ckks.tiles <4, strides [1], starts [0], counts [3], values [7.0
// CHECK-NEXT: %[[SUM:.*]] = ckks.add_plain %{{.*}}, %[[BIAS]]
// CHECK-NEXT: ckks.map %[[SUM]] "exp(x)" first 3
func.func @batch(%x: !in) -> !out {
  %w = arith.constant dense<[[2.0, 3.0]]> : tensor<1x2xf64>
  %b = arith.constant dense<7.0> : tensor<1xf64>
  %y = packed.contract %x, %w over [3, 2] reads affine_map<(r, i) -> (r, i)> writes affine_map<(r, i) -> (r)>
      : !in, tensor<1x2xf64> -> !out
  %sum = packed.add_plain %y, %b : !out, tensor<1xf64>
  %z = packed.map %sum "exp(x)" : !out
  return %z : !out
}

// -----

!in = !packed.tensor<[32000], #packed.layout<32768, [d0 mod 32000 * 1]>>
!out = !packed.tensor<[32, 32000], #packed.layout<32768, [d0 mod 32 * 32768, d1 mod 32000 * 1]>>

// With many output channels, each rotation is masked once for all of them.
// CHECK-LABEL: @masked_scalars
// CHECK-COUNT-64: ckks.tiles <32768, strides [1], starts [0], counts [{{[0-9]+}}], values [1.0
// CHECK-NOT: ckks.tiles
func.func @masked_scalars(%x: !in) -> !out {
  %w = arith.constant dense<0.5> : tensor<1x1x1xf64>
  %y = packed.contract %x, %w over [32, 32000, 64] reads affine_map<(o, p, k) -> (p + k + 1)> writes affine_map<(o, p, k) -> (o, p)>
      : !in, tensor<1x1x1xf64> -> !out
  return %y : !out
}

// -----

!wide = !packed.tensor<[4], #packed.layout<4, [d0 mod 4 * 1]>>
!narrow = !packed.tensor<[2], #packed.layout<2, [d0 mod 2 * 1]>>

// A 2x4 matrix has two diagonals, whose halves are added up. A 4x2 matrix reads its input twice.
// CHECK-LABEL: @periods
// CHECK-COUNT-2: ckks.tiles <4
// CHECK-NOT: ckks.tiles
// CHECK: %[[Y:.*]] = ckks.sum %{{.*}} : !ckks.ct<4> -> !ckks.ct<2>
// CHECK-NEXT: ckks.resize %[[Y]] : !ckks.ct<2> -> !ckks.ct<4>
// CHECK-COUNT-2: ckks.tiles <4
// CHECK-NOT: ckks.{{tiles|sum}}
func.func @periods(%x: !wide) -> !wide {
  %w = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]> : tensor<2x4xf64>
  %y = packed.contract %x, %w over [2, 4] reads affine_map<(o, i) -> (i)> writes affine_map<(o, i) -> (o)>
      : !wide, tensor<2x4xf64> -> !narrow
  %z = packed.contract %y, %w over [2, 4] reads affine_map<(o, i) -> (o)> writes affine_map<(o, i) -> (i)>
      : !narrow, tensor<2x4xf64> -> !wide
  return %z : !wide
}

// -----

!in = !packed.tensor<[2, 16], #packed.layout<32, [d0 mod 2 * 16, d1 mod 16 * 1]>>
!out = !packed.tensor<[2], #packed.layout<32, [d0 mod 2 * 16]>>

// A pooling adds up its pixels in log steps, and one plaintext picks the sums.
// CHECK-LABEL: @pooling
// CHECK-COUNT-4: ckks.rotate
// CHECK-NOT: ckks.rotate
// CHECK: ckks.tiles <32, strides [16], starts [0], counts [2], values [6.25
// CHECK-NOT: ckks.{{rotate|tiles}}
func.func @pooling(%x: !in) -> !out {
  %w = arith.constant dense<0.0625> : tensor<1x1xf64>
  %y = packed.contract %x, %w over [2, 16] reads affine_map<(c, p) -> (c, p)> writes affine_map<(c, p) -> (c)>
      : !in, tensor<1x1xf64> -> !out
  return %y : !out
}

// -----

// expected-error @+1 {{run --packed-assign-layouts}}
func.func @no_layout(%x: !packed.tensor<[4]>) -> !packed.tensor<[4]> {
  return %x : !packed.tensor<[4]>
}
