// RUN: he-opt %s --rns-fuse=max-ops=1 --rns-plan-memory | FileCheck %s
// RUN: he-opt %s --rns-fuse=max-ops=1 --rns-plan-memory=fresh-bytes=1000000 | FileCheck %s --check-prefix=FRESH

!eval = !rns.poly<[0:2], eval>
!coeff = !rns.poly<[0:2], coeff>
module attributes {rns.ring = #rns.ring<log_n = 10, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713, 1073643521, 1073569793, 1073479681]>} {
  // The last kernel reads only the argument, but takes the first one's memory,
  // so it must wait for that memory's reader.
  // CHECK-LABEL: func @reuse
  // CHECK-SAME: #rns.arena<limbs = 6>
  // CHECK: after = array<i32>, launch = 0 : i32, offsets = array<i32: 2>
  // CHECK: after = array<i32: 0>, launch = 1 : i32, offsets = array<i32: 4>
  // CHECK: after = array<i32: 1>, launch = 2 : i32, offsets = array<i32: 2>
  // FRESH-LABEL: func @reuse
  // FRESH: after = array<i32>, launch = 2 : i32, offsets = array<i32: 6>
  func.func @reuse(%x: !eval) -> (!eval, !eval) {
    %0 = rns.mul %x, %x : !eval
    %1 = rns.mul %0, %0 : !eval
    %2 = rns.neg %x : !eval
    return %1, %2 : !eval, !eval
  }

  // CHECK-LABEL: func @arguments_and_results_stay
  // CHECK-SAME: #rns.arena<limbs = 8>
  func.func @arguments_and_results_stay(%x: !eval) -> (!eval, !eval) {
    %0 = rns.mul %x, %x : !eval
    %1 = rns.mul %0, %0 : !eval
    %2 = rns.mul %1, %1 : !eval
    return %0, %2 : !eval, !eval
  }

  // CHECK-LABEL: func @transform
  // CHECK: offsets = array<i32: 2>, scratch = {{[24]}} : i32
  func.func @transform(%x: !eval) -> !coeff {
    %0 = rns.intt %x : !eval -> !coeff
    return %0 : !coeff
  }
}
