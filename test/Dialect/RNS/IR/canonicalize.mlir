// RUN: he-opt %s --canonicalize | FileCheck %s

!eval = !rns.poly<[0:2], eval>
!low = !rns.poly<[0:1], eval>
!high = !rns.poly<[1:2], eval>
!raised = !rns.poly<[0:2], eval, @gadget>
module attributes {rns.ring = #rns.ring<log_n = 10, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713, 1073643521, 1073569793, 1073479681]>} {
  rns.gadget @gadget digits [[0:1], [1:2]] special [5:6]

  // CHECK-LABEL: func @identities
  // CHECK-NEXT: return %arg0 :
  func.func @identities(%x: !eval) -> !eval {
    %zero = rns.zero : !eval
    %nothing = rns.mul %x, %zero : !eval
    %0 = rns.add %nothing, %x : !eval
    %1 = rns.sub %0, %zero : !eval
    %2 = rns.neg %1 : !eval
    %3 = rns.neg %2 : !eval
    %4 = rns.scale %3 by [1, 1] : !eval
    %5 = rns.offset %4 by 0 : !eval
    %6 = rns.automorphism %5 galois 2047 : !eval
    %7 = rns.automorphism %6 galois 2047 : !eval
    %8 = rns.raise %7 : !eval -> !raised
    %9 = rns.mod_down %8 : !raised -> !eval
    %10 = rns.concat %9 : !eval -> !eval
    return %10 : !eval
  }

  // CHECK-LABEL: func @factors_do_not_wrap
  // CHECK-NEXT: rns.scale %arg0 by -36893488147419103232 :
  // CHECK-NEXT: return
  func.func @factors_do_not_wrap(%x: !eval) -> !eval {
    %0 = rns.scale %x by 4611686018427387904 : !eval
    %1 = rns.scale %0 by -8 : !eval
    return %1 : !eval
  }

  // CHECK-LABEL: func @slice_of_concat
  // CHECK-NEXT: return %arg0 :
  func.func @slice_of_concat(%x: !low, %y: !high) -> !low {
    %0 = rns.concat %x, %y : !low, !high -> !eval
    %1 = rns.slice %0 : !eval -> !low
    return %1 : !low
  }

  // CHECK-LABEL: func @slice_of_key
  // CHECK-NEXT: rns.key {{.*}} : !rns.poly<[0:1], eval>
  // CHECK-NEXT: return
  func.func @slice_of_key() -> !low {
    %0 = rns.key @gadget galois 0 digit 0 part 1 : !eval
    %1 = rns.slice %0 : !eval -> !low
    return %1 : !low
  }

  // A plaintext is stored compactly, so it cannot stand in for the sum.
  // CHECK-LABEL: func @plaintext_stays
  // CHECK: rns.add
  func.func @plaintext_stays(%w: tensor<4xf64>) -> !eval {
    %zero = rns.zero : !eval
    %0 = rns.encode %w scale<"1"> : tensor<4xf64> -> !eval
    %1 = rns.add %zero, %0 : !eval
    return %1 : !eval
  }

  // CHECK-LABEL: func @mod_down_that_rescales
  // CHECK: rns.mod_down
  func.func @mod_down_that_rescales(%x: !eval) -> !low {
    %0 = rns.raise %x : !eval -> !raised
    %1 = rns.mod_down %0 : !raised -> !low
    return %1 : !low
  }
}
