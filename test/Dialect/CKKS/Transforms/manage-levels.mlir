// RUN: he-opt %s --split-input-file --ckks-select-params=chain=nested --ckks-manage-levels -o %t
// RUN: FileCheck %s < %t

// A function that has levels keeps them.
// RUN: he-opt %t --split-input-file --ckks-manage-levels | FileCheck %s

// CHECK-LABEL: func @sum_of_products_pays_once
// CHECK-NOT: ckks.{{relinearize|rescale}}
// CHECK: ckks.add
// CHECK-DAG: ckks.relinearize
// CHECK-DAG: ckks.rescale
// CHECK-NOT: ckks.{{relinearize|rescale}}
// CHECK: ckks.mul %
// CHECK: ckks.relinearize
// CHECK-NEXT: return
!ct = !ckks.ct<8>
func.func @sum_of_products_pays_once(%x: !ct, %y: !ct) -> !ct {
  %0 = ckks.mul %x, %x : !ct
  %1 = ckks.mul %y, %y : !ct
  %2 = ckks.add %0, %1 : !ct
  %3 = ckks.mul %2, %2 : !ct
  return %3 : !ct
}

// -----

// CHECK-LABEL: func @relinearizes_before_rotating
// CHECK: ckks.relinearize
// CHECK: ckks.rotate
// CHECK-NOT: ckks.relinearize
!ct = !ckks.ct<8>
func.func @relinearizes_before_rotating(%x: !ct) -> !ct {
  %0 = ckks.mul %x, %x : !ct
  %1 = ckks.rotate %0 by 1 : !ct
  %2 = ckks.relinearize %1 : !ct
  return %2 : !ct
}

// -----

// CHECK-LABEL: func @splat_costs_no_level
// CHECK-SAME: %arg0: !ct_L0
// CHECK-NOT: ckks.rescale
!ct = !ckks.ct<8>
func.func @splat_costs_no_level(%x: !ct) -> !ct {
  %tiny = arith.constant dense<1.0e-13> : tensor<8xf64>
  %0 = ckks.mul_plain %x, %tiny : !ct, tensor<8xf64>
  %1 = ckks.mul %0, %0 : !ct
  return %1 : !ct
}

// -----

// CHECK-LABEL: func @sums_need_nothing
// CHECK-NEXT: ckks.add %arg0, %arg1
// CHECK-NEXT: return
!ct = !ckks.ct<8>
func.func @sums_need_nothing(%x: !ct, %y: !ct) -> !ct {
  %0 = ckks.add %x, %y : !ct
  return %0 : !ct
}

// -----

// CHECK-LABEL: func @rescale_by_hand
// CHECK: ckks.rescale {{.*}} : !ct_L1{{.*}} -> !ct_L0
!ct = !ckks.ct<8>
func.func @rescale_by_hand(%x: !ct) -> !ct {
  %0 = ckks.mul %x, %x : !ct
  %1 = ckks.rescale %0 : !ct
  return %1 : !ct
}
