// RUN: he-opt %s --ckks-select-params='levels=3 security=none log-n=10 precision=8' -o %t.planned
// RUN: he-opt %t.planned --ckks-place-bootstraps | tee %t.placed | FileCheck %s

// The loop stays as it is, and its site names every third run.
// CHECK:      scf.for
// CHECK-NEXT:   %[[FRESH:.*]] = ckks.bootstrap_site %{{.*}} levels [3, 3, 3] groups [0, 1, 2] runs [3, 6, 9] :
// CHECK-NEXT:   ckks.rotate %[[FRESH]] by 1
// CHECK-NEXT:   ckks.mul %[[FRESH]],

// The levels are the same from the sites, from the plan alone, and from what
// the planner leaves in memory.
// RUN: he-opt %t.placed --ckks-manage-levels -o %t.levels
// RUN: he-opt %t.planned --ckks-manage-levels | diff - %t.levels
// RUN: he-opt %s --ckks-select-params='levels=3 security=none log-n=10 precision=8' --ckks-place-bootstraps --ckks-manage-levels | diff - %t.levels

// No site is dropped in silence.
// RUN: sed 's/runs .3, 6, 9./runs [3, 6, 12]/' %t.placed | not he-opt --ckks-manage-levels 2>&1 | FileCheck %s --check-prefix=RUN12
// RUN12: error: 'ckks.bootstrap_site' op names run 12, but its user has runs from 0 to 11
// RUN: sed -E 's/return (%%[0-9]+)/%%site = ckks.bootstrap_site \1 levels [1] groups [3] : !ckks.ct<4>\nreturn %%site/' %t.placed \
// RUN:   | not he-opt --ckks-manage-levels 2>&1 | FileCheck %s --check-prefix=UNUSED
// UNUSED: error: 'ckks.bootstrap_site' op must go before an operation that computes with the value, and not before 'func.return'

func.func @f(%x: !ckks.ct<4> {he.range = [-1.0, 1.0]}) -> !ckks.ct<4> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %y = scf.for %i = %c0 to %c12 step %c1 iter_args(%v = %x) -> !ckks.ct<4> {
    %next = ckks.rotate %v by 1 : !ckks.ct<4>
    %product = ckks.mul %v, %next : !ckks.ct<4>
    scf.yield %product : !ckks.ct<4>
  }
  return %y : !ckks.ct<4>
}
