// RUN: he-opt --packed-assign-layouts %s | FileCheck %s

// A dense image has no gaps for new pixels, so the old ones stay in their slots.
// CHECK: #packed.layout<{{.*}}d1 div 2 mod 8 * 8, d2 div 2 mod 8 * 1]>
!image = !packed.tensor<[4, 8, 8], #packed.layout<256, [d0 mod 4 * 64, d1 mod 8 * 8, d2 mod 8 * 1]>>
func.func @transposed(%x: !image) -> !packed.tensor<[1, 16, 16]> {
  %w = arith.constant dense<[[[[[1.0]], [[2.0]], [[3.0]]]]]> : tensor<1x1x3x1x1xf64>
  %y = packed.contract %x, %w over [4, 3, 3, 8, 8]
      reads affine_map<(c, k, l, i, j) -> (c, i, j)>
      writes affine_map<(c, k, l, i, j) -> (0, 2 * i + k - 1, 2 * j + l - 1)>
      : !image, tensor<1x1x3x1x1xf64> -> !packed.tensor<[1, 16, 16]>
  return %y : !packed.tensor<[1, 16, 16]>
}
