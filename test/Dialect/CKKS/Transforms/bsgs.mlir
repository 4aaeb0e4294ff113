// RUN: he-opt %s --ckks-bsgs | FileCheck %s --check-prefixes=CHECK,SPLIT
// RUN: he-opt %s --ckks-bsgs=split=false | FileCheck %s --check-prefixes=CHECK,FLAT

!ct = !ckks.ct<16>

// CHECK-LABEL: func @dense
// A giant step rotates a sum of products.
// SPLIT: ckks.rotate %{{[0-9]+}} by
// FLAT-COUNT-15: ckks.rotate %arg0 by
// FLAT-NOT: ckks.rotate
// CHECK-NOT: ckks.linear_transform
func.func @dense(%x: !ct) -> !ct {
  %d = arith.constant dense<0.5> : tensor<16x16xf64>
  %0 = ckks.linear_transform %x, %d at [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
      : !ct, tensor<16x16xf64>
  return %0 : !ct
}

// The offsets 1 and -1 name one diagonal, which adds up to zero.
// CHECK-LABEL: func @cancelling_diagonals
// CHECK-NOT: ckks.rotate
// CHECK: ckks.mul_plain %arg0
// CHECK-NOT: ckks.{{rotate|mul_plain}}
func.func @cancelling_diagonals(%x: !ckks.ct<2>) -> !ckks.ct<2> {
  %d = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [-3.0, -4.0]]> : tensor<3x2xf64>
  %0 = ckks.linear_transform %x, %d at [0, 1, -1] : !ckks.ct<2>, tensor<3x2xf64>
  return %0 : !ckks.ct<2>
}

// CHECK-LABEL: func @zero_matrix
// CHECK: %[[ZERO:.*]] = ckks.zero
// CHECK-NEXT: return %[[ZERO]]
func.func @zero_matrix(%x: !ct) -> !ct {
  %d = arith.constant dense<0.0> : tensor<1x16xf64>
  %0 = ckks.linear_transform %x, %d at [3] : !ct, tensor<1x16xf64>
  return %0 : !ct
}

// CHECK-LABEL: func @sum
// CHECK-NEXT: %[[SHIFTED:.*]] = ckks.rotate %arg0 by 8
// CHECK-NEXT: %[[SUM:.*]] = ckks.add %arg0, %[[SHIFTED]]
// CHECK-NEXT: ckks.resize %[[SUM]] : !ckks.ct<16> -> !ckks.ct<8>
func.func @sum(%x: !ct) -> !ckks.ct<8> {
  %0 = ckks.sum %x : !ct -> !ckks.ct<8>
  return %0 : !ckks.ct<8>
}

// CHECK-LABEL: func @lone_rotation
// CHECK-NEXT: ckks.rotate %arg0 by 5
// CHECK-NEXT: return
func.func @lone_rotation(%x: !ct) -> !ct {
  %0 = ckks.rotate %x by 5 : !ct
  return %0 : !ct
}
