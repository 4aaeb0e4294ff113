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

// -----

// A sum has grown one factor by 12 bits. That needs a level only in a square.
// CHECK-LABEL: func @grown_factor
// CHECK-NOT: ckks.rescale
// CHECK-LABEL: func @grown_square
// CHECK: ckks.rescale
!ct = !ckks.ct<8>
module attributes {ckks.plan = #ckks.plan<log_n = 13, word = 32, security = 128,
    primes = [1073692673, 1073643521, 1073479681, 1073430529], levels = [[0:3], [0:4]],
    value_bits = 30, plain_bits = 20, precision = 8>} {
  func.func @grown_factor(%x: !ct, %y: !ct) -> !ct {
    %c = arith.constant dense<4095.0> : tensor<8xf64>
    %0 = ckks.add_plain %x, %c : !ct, tensor<8xf64>
    %1 = ckks.mul %0, %y : !ct
    %2 = ckks.add %1, %x : !ct
    return %2 : !ct
  }
  func.func @grown_square(%x: !ct) -> (!ct, !ct) {
    %c = arith.constant dense<4095.0> : tensor<8xf64>
    %0 = ckks.add_plain %x, %c : !ct, tensor<8xf64>
    %1 = ckks.mul %0, %0 : !ct
    return %1, %x : !ct, !ct
  }
}
