// RUN: he-opt %s --rns-fuse=max-ops=1 --rns-share-launches | FileCheck %s
// RUN: he-opt %s --rns-fuse=max-ops=1 --rns-share-launches=max-limbs=2 | FileCheck %s --check-prefix=SMALL

!eval = !rns.poly<[0:2], eval>
!low = !rns.poly<[0:1], eval>
module attributes {rns.ring = #rns.ring<log_n = 10, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713, 1073643521, 1073569793, 1073479681]>} {
  // The Galois element and the basis are no part of a kernel's code.
  // CHECK-LABEL: func @same_code
  // CHECK-COUNT-2: launch = 0
  // CHECK: launch = 1
  // CHECK: rns.neg
  // SMALL-LABEL: func @same_code
  // SMALL: launch = 2
  // SMALL-LABEL: func @dependent
  func.func @same_code(%x: !eval, %y: !low) -> (!eval, !eval, !low) {
    %0 = rns.automorphism %x galois 5 : !eval
    %1 = rns.neg %x : !eval
    %2 = rns.automorphism %y galois 25 : !low
    return %0, %1, %2 : !eval, !eval, !low
  }

  // CHECK-LABEL: func @dependent
  // CHECK: launch = 0
  // CHECK: launch = 1
  func.func @dependent(%x: !eval) -> !low {
    %0 = rns.mul %x, %x : !eval
    %1 = rns.slice %0 : !eval -> !low
    %2 = rns.mul %1, %1 : !low
    return %2 : !low
  }
}
