// RUN: he-opt %s --rns-hoist --rns-select-dnum=dnum=1 --rns-expand | FileCheck %s

!low = !rns.poly<[0:2], eval>
!high = !rns.poly<[0:4], eval>
!raised = !rns.poly<[0:2], eval, @sparse>
!digits = !rns.digits<[0:2], @sparse>
// A selected gadget may borrow the ring's own primes, and gains none.
// CHECK: primes = [1073692673, 1073668097, 1073651713, 1073643521]>
module attributes {rns.ring = #rns.ring<log_n = 10, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713, 1073643521]>} {
  // CHECK: rns.gadget @sparse digits {{\[ ?}}[0:2]] special [2:4]{{$}}
  rns.gadget @sparse digits [[0:2]] special [2:4]

  // The old limbs are not computed again.
  // CHECK-LABEL: func @raise
  // CHECK-NEXT: rns.intt %arg0
  // CHECK-NEXT: rns.lift
  // CHECK-NEXT: rns.convert %{{.*}} exact : {{.*}} -> !rns.poly<[2:4], coeff>
  // CHECK-NEXT: %[[NEW:.*]] = rns.ntt
  // CHECK-NEXT: rns.concat %[[NEW]], %arg0
  func.func @raise(%x: !low) -> !high {
    %0 = rns.mod_raise %x : !low -> !high
    return %0 : !high
  }

  // CHECK-LABEL: func @encapsulated
  // CHECK-SAME: key_switches = 1, mod_ups = 1, mod_downs = 2, bootstraps = 1>
  // CHECK: rns.key @sparse galois 2 digit 0 part 0 : !rns.poly<[0:4], eval>
  func.func @encapsulated(%x: !low) -> (!high, !high) {
    %0 = rns.mod_up %x : !low -> !digits
    %1:2 = rns.key_product %0 galois 2 : !digits
    %2 = rns.mod_down %1#0 : !raised -> !low
    %3 = rns.mod_down %1#1 : !raised -> !low
    %4 = rns.mod_raise %2 : !low -> !high
    %5 = rns.mod_raise %3 : !low -> !high
    return %4, %5 : !high, !high
  }
}
