// RUN: he-opt %s --rns-hoist | FileCheck %s

!eval = !rns.poly<[0:2], eval>
!low = !rns.poly<[0:1], eval>
!raised = !rns.poly<[0:2], eval, @gadget>
!digits = !rns.digits<[0:2], @gadget>
module attributes {rns.ring = #rns.ring<log_n = 10, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713, 1073643521, 1073569793, 1073479681]>} {
  rns.gadget @gadget

  // CHECK-LABEL: func @shares_mod_up
  // CHECK-NEXT: %[[DIGITS:.*]] = rns.mod_up %arg0
  // CHECK-NEXT: rns.key_product %[[DIGITS]] galois 5
  // CHECK-NEXT: rns.key_product %[[DIGITS]] galois 25
  // CHECK-NEXT: rns.mod_up %arg1
  func.func @shares_mod_up(%x: !eval, %y: !eval) -> (!raised, !raised, !digits) {
    %0 = rns.mod_up %x : !eval -> !digits
    %1:2 = rns.key_product %0 galois 5 : !digits
    %2 = rns.mod_up %x : !eval -> !digits
    %3:2 = rns.key_product %2 galois 25 : !digits
    %4 = rns.mod_up %y : !eval -> !digits
    return %1#0, %3#0, %4 : !raised, !raised, !digits
  }

  // CHECK-LABEL: func @delays_mod_down
  // CHECK-NOT: rns.mod_down
  // CHECK-DAG: rns.encode {{.*}} -> !rns.poly<[0:2], eval, @gadget>
  // CHECK-DAG: rns.automorphism %arg0 galois 5 : !rns.poly<[0:2], eval, @gadget>
  // CHECK: %[[SUM:.*]] = rns.add
  // CHECK-NEXT: rns.mod_down %[[SUM]]
  // CHECK-NEXT: return
  func.func @delays_mod_down(%a: !raised, %b: !raised, %w: tensor<4xf64>) -> !eval {
    %plain = rns.encode %w scale<"0x1p20"> : tensor<4xf64> -> !eval
    %0 = rns.mod_down %a : !raised -> !eval
    %1 = rns.automorphism %0 galois 5 : !eval
    %2 = rns.mod_down %b : !raised -> !eval
    %3 = rns.mul %plain, %2 : !eval
    %4 = rns.add %1, %3 : !eval
    return %4 : !eval
  }

  // CHECK-LABEL: func @merges_with_rescale
  // CHECK-NEXT: rns.raise %arg1
  // CHECK-NEXT: rns.add
  // CHECK-NEXT: rns.mod_down {{.*}} -> !rns.poly<[0:1], eval>
  // CHECK-NEXT: return
  func.func @merges_with_rescale(%a: !raised, %x: !eval) -> !low {
    %0 = rns.mod_down %a : !raised -> !eval
    %1 = rns.add %x, %0 : !eval
    %2 = rns.rescale %1 : !eval -> !low
    return %2 : !low
  }

  // A product of two raised values would hold P twice.
  // CHECK-LABEL: func @stops_at_a_product
  // CHECK-NEXT: rns.mod_down %arg0
  // CHECK-NEXT: rns.mod_down %arg1
  // CHECK-NEXT: rns.mul
  func.func @stops_at_a_product(%a: !raised, %b: !raised) -> !eval {
    %0 = rns.mod_down %a : !raised -> !eval
    %1 = rns.mod_down %b : !raised -> !eval
    %2 = rns.mul %0, %1 : !eval
    return %2 : !eval
  }

  // CHECK-LABEL: func @would_need_two
  // CHECK-NEXT: rns.mod_down %arg0
  // CHECK-NOT: rns.mod_down
  func.func @would_need_two(%a: !raised) -> (!eval, !eval) {
    %0 = rns.mod_down %a : !raised -> !eval
    %1 = rns.neg %0 : !eval
    %2 = rns.scale %0 by 3 : !eval
    return %1, %2 : !eval, !eval
  }
}
