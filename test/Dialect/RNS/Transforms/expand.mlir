// RUN: he-opt %s --rns-expand | FileCheck %s --implicit-check-not='rns.{{mod_|key_product|raise|rescale}}'

!eval = !rns.poly<[0:3], eval>
!raised = !rns.poly<[0:3], eval, @gadget>
!digits = !rns.digits<[0:3], @gadget>
module attributes {rns.ring = #rns.ring<log_n = 10, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713, 1073643521, 1073569793, 1073479681]>} {
  rns.gadget @gadget digits [[0:2], [2:4], [4:5]] special [5:6]

  // At this level the second digit is cut short, and the third is absent.
  // CHECK-LABEL: func @switch
  // CHECK-SAME: #rns.counts<key_switches = 1, mod_ups = 1, mod_downs = 1>
  // CHECK-NEXT: rns.intt %arg0
  // CHECK: rns.convert %{{[0-9]+}} : !rns.poly<[0:2], lifted> -> !rns.poly<[2:3, 5:6], coeff>
  // CHECK: rns.convert %{{[0-9]+}} : !rns.poly<[2:3], lifted> -> !rns.poly<[0:2, 5:6], coeff>
  // CHECK: rns.key @gadget galois 5 digit 0 part 0 : !rns.poly<[0:3, 5:6], eval>
  // CHECK: rns.key @gadget galois 5 digit 1 part 0
  // CHECK-NOT: digit 2
  // CHECK: rns.convert {{.*}} : !rns.poly<[5:6], lifted> -> !rns.poly<[0:3], coeff>
  func.func @switch(%x: !eval) -> !eval {
    %0 = rns.mod_up %x : !eval -> !digits
    %1:2 = rns.key_product %0 galois 5 : !digits
    %2 = rns.mod_down %1#0 : !raised -> !eval
    return %2 : !eval
  }

  // The factors are 1 / N modulo the prime that leaves, and 1 / that prime
  // modulo the others.
  // CHECK-LABEL: func @drop_one_prime
  // CHECK: rns.lift %{{.*}} by [1072603225]
  // CHECK: rns.sub
  // CHECK-NEXT: rns.scale %{{.*}} by [644241817, 536899580]
  func.func @drop_one_prime(%x: !eval) -> !rns.poly<[0:2], eval> {
    %0 = rns.rescale %x : !eval -> !rns.poly<[0:2], eval>
    return %0 : !rns.poly<[0:2], eval>
  }

  // Rounding to nearest needs an exact conversion from several primes.
  // CHECK-LABEL: func @drop_and_add_primes
  // CHECK: rns.convert %{{.*}} exact : !rns.poly<[0:2], lifted> -> !rns.poly<[2:4], coeff>
  // CHECK: rns.zero : !rns.poly<[3:4], eval>
  func.func @drop_and_add_primes(%x: !eval) -> !rns.poly<[2:4], eval> {
    %0 = rns.rescale %x : !eval -> !rns.poly<[2:4], eval>
    return %0 : !rns.poly<[2:4], eval>
  }

  // CHECK-LABEL: func @pointwise
  // CHECK-SAME: #rns.counts<key_switches = 0, mod_ups = 0, mod_downs = 0>
  // CHECK-NEXT: rns.neg %arg0
  // CHECK-NEXT: return
  func.func @pointwise(%x: !eval) -> !eval {
    %0 = rns.neg %x : !eval
    return %0 : !eval
  }
}
