// RUN: he-opt %s --canonicalize --split-input-file | FileCheck %s

!ct = !ckks.ct<8>

// CHECK-LABEL: func @identities
// CHECK-NEXT: return %arg0 :
func.func @identities(%x: !ct) -> !ct {
  %zeros = arith.constant dense<0.0> : tensor<8xf64>
  %ones = arith.constant dense<1.0> : tensor<8xf64>
  %zero = ckks.zero : !ct
  %0 = ckks.add %zero, %x : !ct
  %1 = ckks.sub %0, %zero : !ct
  %2 = ckks.add_plain %1, %zeros : !ct, tensor<8xf64>
  %3 = ckks.sub_plain %2, %zeros : !ct, tensor<8xf64>
  %4 = ckks.mul_plain %3, %ones : !ct, tensor<8xf64>
  %5 = ckks.negate %4 : !ct
  %6 = ckks.negate %5 : !ct
  %7 = ckks.conjugate %6 : !ct
  %8 = ckks.conjugate %7 : !ct
  %9 = ckks.rotate %8 by -16 : !ct
  %10 = ckks.resize %9 : !ct
  %11 = ckks.sum %10 : !ct
  return %11 : !ct
}

// CHECK-LABEL: func @zeros
// CHECK-NOT: ckks.{{sub|mul|rotate}}
// CHECK: return
func.func @zeros(%x: !ct) -> (!ct, !ct) {
  %zeros = arith.constant dense<0.0> : tensor<8xf64>
  %0 = ckks.sub %x, %x : !ct
  %1 = ckks.rotate %0 by 1 : !ct
  %2 = ckks.mul %x, %1 : !ct
  %3 = ckks.mul_plain %x, %zeros : !ct, tensor<8xf64>
  return %2, %3 : !ct, !ct
}

// CHECK-LABEL: func @subtract_from_zero
// CHECK-NEXT: ckks.negate %arg0
func.func @subtract_from_zero(%x: !ct) -> !ct {
  %zero = ckks.zero : !ct
  %0 = ckks.sub %zero, %x : !ct
  return %0 : !ct
}

// CHECK-LABEL: func @merge_rotations
// CHECK-NEXT: ckks.rotate %arg0 by 3 :
// CHECK-NEXT: return
func.func @merge_rotations(%x: !ct) -> !ct {
  %0 = ckks.rotate %x by -2 : !ct
  %1 = ckks.rotate %0 by 13 : !ct
  return %1 : !ct
}

// Merging would save no key switch, and need another key.
// CHECK-LABEL: func @shared_rotation
// CHECK-NEXT: %[[FIRST:.*]] = ckks.rotate %arg0 by 1 :
// CHECK-NEXT: ckks.rotate %[[FIRST]] by 1 :
func.func @shared_rotation(%x: !ct) -> (!ct, !ct) {
  %0 = ckks.rotate %x by 1 : !ct
  %1 = ckks.rotate %0 by 1 : !ct
  return %0, %1 : !ct, !ct
}

// CHECK-LABEL: func @constant_counter
// CHECK-NEXT: return %arg1 :
func.func @constant_counter(%x: !ct, %y: !ct) -> !ct {
  %c5 = arith.constant 5 : index
  %0 = ckks.pick %c5 from %x, %y : !ct
  return %0 : !ct
}

// CHECK-LABEL: func @equal_choices
// CHECK: scf.for
// CHECK-NEXT: %[[PICKED:.*]] = ckks.pick %{{.*}} from %arg0, %arg1 :
// CHECK-NEXT: ckks.mul %{{.*}}, %arg1 :
func.func @equal_choices(%x: !ct, %y: !ct, %n: index) -> !ct {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%v = %x) -> !ct {
    %same = ckks.pick %i from %y, %y : !ct
    %either = ckks.pick %i from %x, %y : !ct
    %product = ckks.mul %v, %same : !ct
    %next = ckks.add %product, %either : !ct
    scf.yield %next : !ct
  }
  return %0 : !ct
}

// A bootstrap keeps the slots, but is no identity.
// CHECK-LABEL: func @bootstraps
// CHECK-NEXT: ckks.bootstrap %arg0
// CHECK-NEXT: return
func.func @bootstraps(%x: !ct, %y: !ct) -> !ct {
  %used = ckks.bootstrap %x : !ct
  %unused = ckks.bootstrap %y : !ct
  return %used : !ct
}

// CHECK-LABEL: func @diagonals_stay_described
// CHECK-NEXT: %[[D:.*]] = ckks.diagonal
// CHECK-NEXT: return %[[D]], %[[D]]
!plain = tensor<8xcomplex<f64>>
func.func @diagonals_stay_described() -> (!plain, !plain) {
  %0 = ckks.diagonal <slots = 8, first = 0, end = 2, offset = 1, shift = 0> : !plain
  %1 = ckks.diagonal <slots = 8, first = 0, end = 2, offset = 1, shift = 0> : !plain
  return %0, %1 : !plain, !plain
}

// -----

!top = !ckks.ct<8, level = 1, scale = "0x1p30">
!wide = !ckks.ct<8, level = 1, scale = "0x1p40">
module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0, primes = [1073692673, 1073668097, 1073651713],
    levels = [[0:2], [0:3]], value_bits = 30, plain_bits = 24, precision = 12>} {
  // CHECK-LABEL: func @one_changes_the_scale
  // CHECK: ckks.mul_plain
  func.func @one_changes_the_scale(%x: !top) -> !wide {
    %ones = arith.constant dense<1.0> : tensor<8xf64>
    %0 = ckks.mul_plain %x, %ones : !top, tensor<8xf64> -> !wide
    return %0 : !wide
  }
}
