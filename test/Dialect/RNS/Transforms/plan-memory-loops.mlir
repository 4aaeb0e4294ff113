// RUN: he-opt %s --rns-fuse=max-ops=1 --rns-plan-memory | FileCheck %s

!eval = !rns.poly<[0:1], eval>
module attributes {rns.ring = #rns.ring<log_n = 10, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713, 1073643521]>} {
  // Kernels write the initial and the next value straight to the carried place.
  // CHECK-LABEL: func @in_place
  // CHECK: %[[INIT:.*]] = rns.kernel(%arg0 {{.*}} offsets = array<i32: 1>
  // CHECK: scf.for {{.*}} = %[[INIT]])
  // CHECK-NEXT: after = array<i32>, launch = 1 : i32, offsets = array<i32: 2>
  // CHECK: %[[NEXT:.*]] = rns.kernel{{.*}}after = array<i32: 1>, launch = 2 : i32, offsets = array<i32: 1>
  // CHECK: scf.yield %[[NEXT]]
  // CHECK-NOT: rns.kernel
  func.func @in_place(%x: !eval) -> !eval {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c9 = arith.constant 9 : index
    %init = rns.neg %x : !eval
    %r = scf.for %i = %c0 to %c9 step %c1 iter_args(%a = %init) -> !eval {
      %0 = rns.mul %a, %a : !eval
      %1 = rns.mul %0, %0 : !eval
      scf.yield %1 : !eval
    }
    return %r : !eval
  }

  // Both arguments are read before either is overwritten.
  // CHECK-LABEL: func @swap
  // CHECK: rns.kernel(%arg0, {{.*}} launch = 0 : i32, offsets = array<i32: 2>
  // CHECK: rns.kernel(%arg1, {{.*}} launch = 0 : i32, offsets = array<i32: 3>
  // CHECK: iter_args(%[[A:.*]] = %{{.*}}, %[[B:.*]] = %
  // CHECK: %[[OLDB:.*]] = rns.kernel(%[[B]], {{.*}} launch = 1 : i32, offsets = array<i32: 4>
  // CHECK: %[[OLDA:.*]] = rns.kernel(%[[A]], {{.*}} launch = 1 : i32, offsets = array<i32: 5>
  // CHECK: rns.kernel(%[[OLDB]], {{.*}}after = array<i32: 1>, launch = 2 : i32, offsets = array<i32: 2>
  // CHECK: rns.kernel(%[[OLDA]], {{.*}}after = array<i32: 1>, launch = 2 : i32, offsets = array<i32: 3>
  func.func @swap(%x: !eval, %y: !eval) -> (!eval, !eval) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c9 = arith.constant 9 : index
    %r:2 = scf.for %i = %c0 to %c9 step %c1 iter_args(%a = %x, %b = %y) -> (!eval, !eval) {
      scf.yield %b, %a : !eval, !eval
    }
    return %r#0, %r#1 : !eval, !eval
  }

  // The body's first kernel is the last to read the choices, but their limbs,
  // 1 and 2, are free only after the loop.
  // CHECK-LABEL: func @outer_values_stay
  // CHECK: scf.for
  // CHECK-NEXT: rns.pick
  // CHECK-NEXT: offsets = array<i32: 4>
  // CHECK: offsets = array<i32: 5>
  // CHECK: offsets = array<i32: 3>
  // CHECK: scf.yield
  // CHECK: after = array<i32>, {{.*}} offsets = array<i32: 1>
  func.func @outer_values_stay(%x: !eval) -> !eval {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c9 = arith.constant 9 : index
    %p = rns.neg %x : !eval
    %q = rns.mul %x, %x : !eval
    %r = scf.for %i = %c0 to %c9 step %c1 iter_args(%a = %x) -> !eval {
      %0 = rns.pick %i from %p, %q : !eval
      %1 = rns.mul %a, %0 : !eval
      %2 = rns.mul %1, %1 : !eval
      %3 = rns.mul %2, %2 : !eval
      scf.yield %3 : !eval
    }
    %result = rns.neg %r : !eval
    return %result : !eval
  }
}
