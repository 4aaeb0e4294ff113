// RUN: he-opt %s --he-prepare 2> %t | FileCheck %s --implicit-check-not=func.func
// RUN: FileCheck %s --check-prefix=WARNING < %t
// RUN: he-opt %s --he-prepare=entry=named 2>&1 | FileCheck %s --check-prefix=NAMED --implicit-check-not=func.func --implicit-check-not=warning
// RUN: not he-opt %s --he-prepare=entry=absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not he-opt %s --he-prepare=entry=clear 2>&1 | FileCheck %s --check-prefix=CLEAR
// ABSENT: error: there is no function named 'absent'

// CLEAR: :[[#@LINE+1]]:1: error: no secret argument
func.func @clear(%x: f64) -> f64 {
  return %x : f64
}

// CHECK-LABEL: func.func @first_secret
// CHECK-SAME: he.range = [-1.000000e+00, 1.000000e+00]
// WARNING: :[[#@LINE+1]]:{{.*}} warning: this argument has no he.range; assuming [-1, 1]
func.func @first_secret(%x: f64 {secret.secret}) -> f64 {
  return %x : f64
}

// NAMED-LABEL: func.func @named
// NAMED-SAME: he.range = [0, 5]
// NAMED-NEXT: %[[MINUS:.*]] = ckks.negate %arg0 :
// NAMED-NEXT: %[[KEPT:.*]] = ckks.promise %[[MINUS]] first 4 in [-2.000000e+00, 0.000000e+00]
// NAMED-NEXT: return %[[KEPT]]
func.func @named(%x: !ckks.ct<4> {he.range = [0, 5]}) -> !ckks.ct<4> {
  %0 = ckks.negate %x {he.range = [-2.0, 0.0]} : !ckks.ct<4>
  return %0 : !ckks.ct<4>
}
