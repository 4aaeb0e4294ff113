// RUN: he-opt %s --he-pipeline="word=32 log-n=14 dnum=2" -o %t
// RUN: FileCheck %s --implicit-check-not=ckks. < %t
// CHECK: #rns.ring<log_n = 14, word = 32, security = 128,
// CHECK: rns.gadget @gadget digits {{\[ ?\[[0-9:]+\], \[[0-9:]+\]\]}} special
// CHECK-LABEL: func @filter
// CHECK-SAME: rns.arena
// CHECK-SAME: #rns.counts<key_switches = 2, mod_ups = 1, mod_downs = 2>
// CHECK: rns.kernel

// The output is the same every time, and survives the generic form.
// RUN: he-opt %s --he-pipeline="word=32 log-n=14 dnum=2" --mlir-print-op-generic | he-opt | diff %t -

// RUN: he-opt %s --he-pipeline=hoist=false | FileCheck %s --check-prefix=UNHOISTED
// UNHOISTED: #rns.counts<key_switches = 2, mod_ups = 2, mod_downs = 4>

// An arithmetic implies its word.
// RUN: he-opt %s --he-pipeline=arithmetic=int32 | FileCheck %s --check-prefix=INT32
// INT32: rns.arithmetic = "int32", {{.*}} word = 32

// The passes also run one at a time, through text.
// RUN: he-opt %s --he-prepare | he-opt --convert-tensor-to-ckks | he-opt --ckks-bsgs \
// RUN:   | he-opt --ckks-select-params="word=32 log-n=14 dnum=2" | he-opt --ckks-manage-levels \
// RUN:   | he-opt --convert-ckks-to-rns | he-opt --rns-hoist | he-opt --rns-select-dnum=dnum=2 \
// RUN:   | he-opt --rns-expand | he-opt --canonicalize | he-opt --rns-batch | he-opt --rns-fuse \
// RUN:   | he-opt --rns-share-launches | he-opt --rns-plan-memory | FileCheck %s

!ct = !ckks.ct<8>
func.func @filter(%x: !ct {he.range = [-1.0, 1.0]}) -> !ct {
  %0 = ckks.rotate %x by 1 : !ct
  %1 = ckks.rotate %x by -1 : !ct
  %2 = ckks.add %0, %1 : !ct
  return %2 : !ct
}
