// RUN: he-opt %s --convert-ckks-to-rns=arithmetic=fp64 | FileCheck %s

!top = !ckks.ct<4, level = 1, scale = "0x1p30">
!wide = !ckks.ct<4, level = 1, scale = "0x1p60">
!product = !ckks.ct<4, level = 1, scale = "0x1p60", degree = 2>
!bottom = !ckks.ct<4, level = 0, scale = "0x1p30">
!prime = !ckks.ct<4, level = 1, scale = "1073651713">
!unit = !ckks.ct<4, level = 0, scale = "1">

// CHECK: module attributes {rns.arithmetic = "fp64", rns.ring = #rns.ring<log_n = 12, word = 32, security = 0, primes = [1073692673, 1073668097, 1073651713]>}
// CHECK-NEXT: rns.gadget @gadget{{$}}
module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0, primes = [1073692673, 1073668097, 1073651713],
    levels = [[0:2], [0:3]], value_bits = 30, plain_bits = 24, precision = 12>} {
  // CHECK-LABEL: func @signature
  // CHECK-SAME: (%arg0: !rns.poly<[0:3], eval>, %arg1: !rns.poly<[0:3], eval>)
  // CHECK-SAME: #rns.signature<(<shape = [3], slots = 4, scales = ["0x1p30"], range = [0.000000e+00, 2.000000e+00], complex = true>) ->
  // CHECK-SAME: precision = 12>
  // CHECK-NEXT: return %arg0, %arg1
  func.func @signature(%x: !top {he.complex, he.range = [0.0, 2.0], he.shape = array<i64: 3>}) -> !top {
    %0 = ckks.rotate %x by 4 : !top
    %1 = ckks.promise %0 first 3 in [0.0, 1.0] : !top
    return %1 : !top
  }

  // A square needs three products.
  // CHECK-LABEL: func @square
  // CHECK-DAG: %[[C0:.*]] = rns.mul %arg0, %arg0
  // CHECK-DAG: %[[CROSS:.*]] = rns.mul %arg0, %arg1
  // CHECK-DAG: %[[C1:.*]] = rns.add %[[CROSS]], %[[CROSS]]
  // CHECK-DAG: %[[C2:.*]] = rns.mul %arg1, %arg1
  // CHECK: %[[DIGITS:.*]] = rns.mod_up %[[C2]]
  // CHECK: %[[K0:.*]], %[[K1:.*]] = rns.key_product %[[DIGITS]] galois 0
  // CHECK: %[[D0:.*]] = rns.mod_down %[[K0]]
  // CHECK: %[[D1:.*]] = rns.mod_down %[[K1]]
  // CHECK: rns.add %[[C0]], %[[D0]]
  // CHECK: rns.add %[[C1]], %[[D1]]
  func.func @square(%x: !top) -> !wide {
    %0 = ckks.mul %x, %x : !top -> !product
    %1 = ckks.relinearize %0 : !product -> !wide
    return %1 : !wide
  }

  // The element of a rotation by k is 5^k, and that of conjugation is 2N - 1.
  // A rotation by 3 of 4 slots is one by -1, as for any other number of slots,
  // and 3277 is the inverse of 5.
  // CHECK-LABEL: func @permutations
  // CHECK: rns.mod_up %arg1
  // CHECK: rns.key_product %{{.*}} galois 3277 :
  // CHECK-COUNT-2: rns.automorphism %{{.*}} galois 3277 :
  // CHECK: rns.key_product %{{.*}} galois 8191 :
  func.func @permutations(%x: !top) -> !top {
    %0 = ckks.rotate %x by 3 : !top
    %1 = ckks.conjugate %0 : !top
    return %1 : !top
  }

  // CHECK-LABEL: func @splats_are_integers
  // CHECK-NEXT: %[[LESS:.*]] = rns.offset %arg0 by -536870912 :
  // CHECK-NEXT: rns.scale %[[LESS]] by 536870912 :
  // CHECK-NEXT: rns.scale %arg1 by 536870912 :
  func.func @splats_are_integers(%x: !top) -> !wide {
    %half = arith.constant dense<0.5> : tensor<4xf64>
    %0 = ckks.sub_plain %x, %half : !top, tensor<4xf64>
    %1 = ckks.mul_plain %0, %half : !top, tensor<4xf64> -> !wide
    return %1 : !wide
  }

  // CHECK-LABEL: func @one_period_is_encoded
  // CHECK: %[[PLAIN:.*]] = rns.encode %{{.*}} scale<"0x1p30"> : tensor<2xf64>
  // CHECK-COUNT-2: rns.mul {{.*}}%[[PLAIN]]
  func.func @one_period_is_encoded(%x: !top) -> !wide {
    %w = arith.constant dense<[1.0, 2.0, 1.0, 2.0]> : tensor<4xf64>
    %0 = ckks.mul_plain %x, %w : !top, tensor<4xf64> -> !wide
    return %0 : !wide
  }

  // CHECK-LABEL: func @levels
  // CHECK-COUNT-2: rns.rescale {{.*}} -> !rns.poly<[0:2], eval>
  // CHECK-COUNT-2: rns.slice {{.*}} -> !rns.poly<[0:2], eval>
  func.func @levels(%x: !prime, %y: !top) -> (!unit, !bottom) {
    %0 = ckks.rescale %x : !prime -> !unit
    %1 = ckks.drop_level %y : !top -> !bottom
    return %0, %1 : !unit, !bottom
  }
}
