// RUN: he-opt %s | he-opt | FileCheck %s
// RUN: he-opt %s --mlir-print-op-generic | he-opt | FileCheck %s

!eval = !rns.poly<[0:2], eval>
!coeff = !rns.poly<[0:2], coeff>
!lifted = !rns.poly<[0:2], lifted>
!low = !rns.poly<[0:1], eval>
!raised = !rns.poly<[0:2], eval, @gadget>
!digits = !rns.digits<[0:2], @gadget>
!other = !rns.poly<[1:2, 3:4, 4:5], eval>

// CHECK: #rns.ring<log_n = 10, word = 32, security = 0, primes = [1073692673,
module attributes {rns.ring = #rns.ring<log_n = 10, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713, 1073643521, 1073569793, 1073479681]>} {
  // CHECK: rns.gadget @open{{$}}
  rns.gadget @open
  // CHECK: rns.gadget @gadget digits {{\[ ?}}[0:1], [1:2]] special [5:6]
  rns.gadget @gadget digits [[0:1], [1:2]] special [5:6]

  // CHECK-LABEL: func @operations
  func.func @operations(%x: !eval, %w: tensor<4xf64>, %y: !other) {
    // CHECK: rns.zero : !rns.poly<[0:2], coeff>
    %zero = rns.zero : !coeff
    // CHECK: rns.encode %arg1 scale<"0x1p20"> : tensor<4xf64> -> !rns.poly<[0:2], eval>
    %plain = rns.encode %w scale<"0x1p20"> : tensor<4xf64> -> !eval
    // CHECK: rns.key @gadget galois 5 digit 1 part 0
    %key = rns.key @gadget galois 5 digit 1 part 0 : !eval
    // CHECK: rns.slice %arg0 : !rns.poly<[0:2], eval> -> !rns.poly<[0:1], eval>
    %low = rns.slice %x : !eval -> !low
    // CHECK: rns.concat %{{.*}}, %arg2 : !rns.poly<[0:1], eval>, !rns.poly<[1:2, 3:5], eval> -> !rns.poly<[0:2, 3:5], eval>
    %all = rns.concat %low, %y : !low, !other -> !rns.poly<[0:2, 3:5], eval>
    // CHECK: rns.add %arg0, %arg0
    %0 = rns.add %x, %x : !eval
    // CHECK: rns.sub %arg0, %arg0
    %1 = rns.sub %x, %x : !eval
    // CHECK: rns.mul %arg0, %arg0
    %2 = rns.mul %x, %x : !eval
    // CHECK: rns.neg %arg0
    %3 = rns.neg %x : !eval
    // CHECK: rns.scale %arg0 by -340282366920938463463374607431768211457 :
    %4 = rns.scale %x by -340282366920938463463374607431768211457 : !eval
    // CHECK: rns.scale %arg0 by 9223372036854775808 :
    %5 = rns.scale %x by 9223372036854775808 : !eval
    // CHECK: rns.offset %arg0 by [3, 4]
    %6 = rns.offset %x by [3, 4] : !eval
    // CHECK: rns.automorphism %arg0 galois 2047
    %7 = rns.automorphism %x galois 2047 : !eval
    // CHECK: :2 = rns.dot (%arg0, %{{.*}}, %{{.*}}), (%{{.*}}, %arg0, %arg0) :
    %8:2 = rns.dot (%x, %0, %1), (%2, %x, %x) : !eval
    // CHECK: rns.mod_up %arg0 : {{.*}} -> !rns.digits<[0:2], @gadget>
    %digits = rns.mod_up %x : !eval -> !digits
    // CHECK: rns.key_product %{{.*}} galois 0 : !rns.digits<[0:2], @gadget>
    %a, %b = rns.key_product %digits galois 0 : !digits
    // CHECK: rns.raise %arg0 : {{.*}} -> !rns.poly<[0:2], eval, @gadget>
    %9 = rns.raise %x : !eval -> !raised
    // CHECK: rns.mod_down {{.*}} -> !rns.poly<[0:1], eval>
    %10 = rns.mod_down %a : !raised -> !low
    // CHECK: rns.rescale %arg0 : {{.*}} -> !rns.poly<[1:2, 3:5], eval>
    %11 = rns.rescale %x : !eval -> !other
    // CHECK: rns.intt %arg0
    %12 = rns.intt %x : !eval -> !coeff
    // CHECK: rns.lift %{{.*}} by [5, 7] : {{.*}} -> !rns.poly<[0:2], lifted>
    %13 = rns.lift %12 by [5, 7] : !coeff -> !lifted
    // CHECK: rns.convert %{{.*}} exact :
    %14 = rns.convert %13 exact : !lifted -> !rns.poly<[2:4], coeff>
    // CHECK: rns.ntt
    %15 = rns.ntt %12 : !coeff -> !eval
    return
  }

  // CHECK-LABEL: func @kernel
  // CHECK-SAME: rns.arena = #rns.arena<limbs = 4>
  // CHECK-SAME: rns.counts = #rns.counts<key_switches = 1, mod_ups = 2, mod_downs = 3>
  // CHECK-NEXT: rns.kernel(%arg0 : {{.*}} attributes {after = array<i32>, launch = 0 : i32, offsets = array<i32: 2>}
  // CHECK: rns.yield
  func.func @kernel(%x: !eval) -> !eval attributes {
      rns.arena = #rns.arena<limbs = 4>,
      rns.counts = #rns.counts<key_switches = 1, mod_ups = 2, mod_downs = 3>} {
    %y = rns.kernel(%x : !eval) -> !eval
        attributes {after = array<i32>, launch = 0 : i32, offsets = array<i32: 2>} {
    ^bb0(%a: !eval):
      %0 = rns.neg %a : !eval
      rns.yield %0 : !eval
    }
    return %y : !eval
  }
}
