// Level management works on the function as it is, not as it was planned.
// RUN: he-opt %s --pass-pipeline='builtin.module(ckks-select-params,func.func(cse,ckks-manage-levels))' | FileCheck %s

// CHECK: ckks.rotate
// CHECK-NOT: ckks.rotate
func.func @twice(%x: !ckks.ct<4>) -> !ckks.ct<4> {
  %0 = ckks.rotate %x by 1 : !ckks.ct<4>
  %1 = ckks.rotate %x by 1 : !ckks.ct<4>
  %2 = ckks.add %0, %1 : !ckks.ct<4>
  return %2 : !ckks.ct<4>
}
