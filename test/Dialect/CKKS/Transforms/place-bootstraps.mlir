// RUN: he-opt %s --ckks-select-params='levels=2 security=none log-n=10 precision=8' -o %t.planned
// RUN: he-opt %t.planned --ckks-place-bootstraps -o %t.placed
// RUN: FileCheck %s < %t.placed

// Two chains of four squares need one cut, where they share a bootstrap.
// CHECK:     %[[A:.*]] = ckks.bootstrap_site %{{.*}} levels [[LEVELS:.[12].]] groups [0] :
// CHECK:     ckks.mul %[[A]], %[[A]]
// CHECK:     %[[B:.*]] = ckks.bootstrap_site %{{.*}} levels [[LEVELS]] groups [0] :
// CHECK:     ckks.mul %[[B]], %[[B]]
// CHECK-NOT: ckks.bootstrap_site

// A function that has sites keeps them.
// RUN: he-opt %t.placed --ckks-place-bootstraps | diff - %t.placed

// Level management follows the sites, and not its own choice.
// RUN: he-opt %t.placed --ckks-manage-levels | grep -c 'ckks.bootstrap ' | grep -x 1
// RUN: sed '0,/groups .0./s//groups [1]/' %t.placed | he-opt --ckks-manage-levels | grep -c 'ckks.bootstrap ' | grep -x 2

// RUN: sed 's/levels .[12]. groups/levels [0] groups/' %t.placed | not he-opt --ckks-manage-levels 2>&1 | FileCheck %s --check-prefix=FEW
// FEW: error: the levels run out here; add a bootstrap site before this, or let one leave more levels
// RUN: sed 's/levels .[12]. groups/levels [3] groups/' %t.placed | not he-opt 2>&1 | FileCheck %s --check-prefix=MANY
// MANY: error: 'ckks.bootstrap_site' op can leave from 0 to 2 levels
// RUN: sed 's/groups .0./groups [0, 1]/' %t.placed | not he-opt 2>&1 | FileCheck %s --check-prefix=RUNS
// RUNS: error: 'ckks.bootstrap_site' op needs levels and a group for each of its runs

// A value cannot share a bootstrap with one that it is computed from.
// RUN: sed -E 's/(%%[0-9]+) = ckks.add (%%[0-9]+), /%%site = ckks.bootstrap_site \2 levels [1] groups [0] : !ckks.ct<4>\n\1 = ckks.add %%site, /' %t.placed \
// RUN:   | not he-opt --ckks-manage-levels 2>&1 | FileCheck %s --check-prefix=CYCLE
// CYCLE: error: 'ckks.bootstrap_site' op is in a group whose values cannot all be computed before the first of them is needed

// A plan without bootstraps gets no site, and the pass needs a plan.
// RUN: he-opt %s --ckks-select-params --ckks-place-bootstraps | FileCheck %s --check-prefix=NONE
// NONE-NOT: bootstrap
// RUN: not he-opt %s --ckks-place-bootstraps 2>&1 | FileCheck %s --check-prefix=PLAN
// PLAN: error: needs a 'ckks.plan'; run --ckks-select-params

func.func @f(%x: !ckks.ct<4> {he.range = [-1.0, 1.0]}, %y: !ckks.ct<4> {he.range = [-1.0, 1.0]}) -> !ckks.ct<4> {
  %x2 = ckks.mul %x, %x : !ckks.ct<4>
  %x4 = ckks.mul %x2, %x2 : !ckks.ct<4>
  %x8 = ckks.mul %x4, %x4 : !ckks.ct<4>
  %x16 = ckks.mul %x8, %x8 : !ckks.ct<4>
  %y2 = ckks.mul %y, %y : !ckks.ct<4>
  %y4 = ckks.mul %y2, %y2 : !ckks.ct<4>
  %y8 = ckks.mul %y4, %y4 : !ckks.ct<4>
  %y16 = ckks.mul %y8, %y8 : !ckks.ct<4>
  %sum = ckks.add %x16, %y16 : !ckks.ct<4>
  return %sum : !ckks.ct<4>
}
