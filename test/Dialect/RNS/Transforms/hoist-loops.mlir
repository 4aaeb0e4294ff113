// RUN: he-opt %s --rns-hoist | FileCheck %s

!eval = !rns.poly<[0:2], eval>
!raised = !rns.poly<[0:2], eval, @gadget>
!digits = !rns.digits<[0:2], @gadget>
module attributes {rns.ring = #rns.ring<log_n = 10, word = 32, security = 0,
    primes = [1073692673, 1073668097]>} {
  rns.gadget @gadget

  // The key switch of %x leaves the loop, and then shares the ModUp before it.
  // CHECK-LABEL: func @invariant
  // CHECK: %[[DIGITS:.*]] = rns.mod_up %arg0
  // CHECK-NOT: rns.mod_up
  // CHECK: rns.key_product %[[DIGITS]] galois 25
  // CHECK: scf.for
  // CHECK-NEXT: rns.mul
  // CHECK-NEXT: scf.yield
  func.func @invariant(%x: !eval, %n: index) -> !eval {
    %one = arith.constant 1 : index
    %0 = rns.mod_up %x : !eval -> !digits
    %1, %unused = rns.key_product %0 galois 5 : !digits
    %start = rns.mod_down %1 : !raised -> !eval
    %result = scf.for %i = %one to %n step %one iter_args(%y = %start) -> !eval {
      %2 = rns.mod_up %x : !eval -> !digits
      %3, %4 = rns.key_product %2 galois 25 : !digits
      %5 = rns.mod_down %3 : !raised -> !eval
      %6 = rns.mul %y, %5 : !eval
      scf.yield %6 : !eval
    }
    return %result : !eval
  }

  // CHECK-LABEL: func @carried
  // CHECK-NOT: = rns.
  // CHECK: scf.for
  // CHECK-NEXT: rns.mod_up
  // CHECK-NEXT: rns.key_product
  // CHECK-NEXT: rns.add
  // CHECK-NEXT: rns.mod_down
  // CHECK-NEXT: scf.yield
  func.func @carried(%x: !eval, %n: index) -> !eval {
    %one = arith.constant 1 : index
    %result = scf.for %i = %one to %n step %one iter_args(%y = %x) -> !eval {
      %0 = rns.mod_up %y : !eval -> !digits
      %1, %2 = rns.key_product %0 galois 5 : !digits
      %3 = rns.mod_down %1 : !raised -> !eval
      %4 = rns.mod_down %2 : !raised -> !eval
      %5 = rns.add %3, %4 : !eval
      scf.yield %5 : !eval
    }
    return %result : !eval
  }
}
