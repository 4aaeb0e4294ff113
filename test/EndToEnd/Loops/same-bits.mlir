// Carried values that change places, and picks among plaintexts of different
// periods, give the reference's ciphertext, also when evaluated again.
// RUN: he-opt %s --he-pipeline | FileCheck %s
// CHECK: scf.for
// CHECK: rns.pick
// RUN: env OMP_NUM_THREADS=3 %check-run %s --same-bits \
// RUN:   --target=portable --repeat=2 --each log-n=10
// RUN: %if gpu && nvcc %{ %check-run %s --same-bits --target=cuda --repeat=2 --each log-n=13 %}
// RESULT: rotate(a, 1) + sum(rotate(table[2 * k % 3] + a, (512 - k) % 4) for k in range(513))
// RESULT: rotate(b, 1) + sum(rotate(table[(2 * k + 1) % 3] + b, (512 - k) % 4) for k in range(513))
!ct = !ckks.ct<4>
!plain = tensor<4xf64>
func.func @main(%a: !ckks.ct<4> {he.range = [-1.0, 1.0]}, %b: !ckks.ct<4> {he.range = [-1.0, 1.0]}) -> (!ct, !ct) {
  %table = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [0.25, 0.5, 0.25, 0.5], [0.5, -1.0, 0.0, 1.0]]> : tensor<3x4xf64>
  %inputs = tensor.from_elements %a, %b : tensor<2x!ct>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %trips = arith.constant 1026 : index
  %y:2 = scf.for %i = %c0 to %trips step %c1 iter_args(%u = %a, %v = %b) -> (!ct, !ct) {
    %parity = arith.remui %i, %c2 : index
    %row = arith.remui %i, %c3 : index
    %input = tensor.extract %inputs[%parity] : tensor<2x!ct>
    %addend = tensor.extract_slice %table[%row, 0] [1, 4] [1, 1] : tensor<3x4xf64> to !plain
    %moved = ckks.rotate %u by 1 : !ct
    %sum = ckks.add %moved, %input : !ct
    %next = ckks.add_plain %sum, %addend : !ct, !plain
    scf.yield %v, %next : !ct, !ct
  }
  return %y#0, %y#1 : !ct, !ct
}
