// RUN: he-opt %s --rns-select-dnum=dnum=1 | FileCheck %s --check-prefixes=CHECK,ONE
// RUN: he-opt %s --rns-select-dnum=dnum=2 | FileCheck %s --check-prefixes=CHECK,TWO
// RUN: he-opt %s --rns-select-dnum=dnum=4 | FileCheck %s --check-prefixes=CHECK,FOUR

// The primes take 120 bits. That leaves too little for one digit's special primes
// at 128-bit security, and for any digit's at 192 bits.
// RUN: sed 's/security = 0/security = 128/' %s > %t.secure
// RUN: he-opt %t.secure --rns-select-dnum | FileCheck %s --check-prefix=SECURE
// RUN: not he-opt %t.secure --rns-select-dnum=dnum=1 2>&1 | FileCheck %s --check-prefix=ROOM
// RUN: sed 's/security = 0/security = 192/' %s | not he-opt --rns-select-dnum 2>&1 | FileCheck %s --check-prefix=ROOM
// SECURE: rns.gadget @gadget digits {{\[ ?}}[0:{{[1-3]}}], [
// ROOM: error: the ring's security leaves no room for the special primes

// RUN: not he-opt %s --rns-select-dnum=dnum=5 2>&1 | FileCheck %s --check-prefix=MANY
// MANY: error: dnum=5 exceeds the 4 primes that keys cover
// RUN: not he-opt %s --rns-select-dnum=target=tpu 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: error: unknown target 'tpu'
// RUN: echo 'rns.gadget @gadget' | not he-opt --rns-select-dnum 2>&1 | FileCheck %s --check-prefix=RING
// RING: error: expected an 'rns.ring'

!eval = !rns.poly<[0:4], eval>
!raised = !rns.poly<[0:4], eval, @gadget>
!digits = !rns.digits<[0:4], @gadget>
// CHECK: primes = [1073692673, 1073643521, 1073479681, 1073430529, {{[0-9]+}}
module attributes {rns.ring = #rns.ring<log_n = 13, word = 32, security = 0,
    primes = [1073692673, 1073643521, 1073479681, 1073430529]>} {
  // ONE: rns.gadget @gadget digits {{\[ ?}}[0:4]] special [4:{{[89]}}]
  // TWO: rns.gadget @gadget digits {{\[ ?}}[0:2], [2:4]] special [4:{{[67]}}]
  // FOUR: rns.gadget @gadget digits {{\[ ?}}[0:1], [1:2], [2:3], [3:4]] special [4:{{[56]}}]
  rns.gadget @gadget
  // CHECK: rns.gadget @given digits {{\[ ?}}[0:1]] special [1:2]
  rns.gadget @given digits [[0:1]] special [1:2]

  func.func @switch(%x: !eval) -> !eval {
    %0 = rns.mod_up %x : !eval -> !digits
    %1:2 = rns.key_product %0 galois 0 : !digits
    %2 = rns.mod_down %1#0 : !raised -> !eval
    return %2 : !eval
  }
}
