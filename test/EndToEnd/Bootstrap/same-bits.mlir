// A rolled loop that bootstraps gives the reference's ciphertext on every target.
// RUN: he-opt %s --he-pipeline="security=none log-n=10 levels=2" | FileCheck %s
// CHECK: scf.for
// CHECK: rns.key @sparse
// DEFINE: %{run} = %check-run %s --same-bits --repeat=2 --each levels=2
// RUN: %{run} --target=portable --each log-n=10 --each word=32
// RUN: %if avx2 %{ %{run} --target=avx2 --each log-n=10 --each word=64 %}
// RUN: %if avx512 %{ %{run} --target=avx512 --each log-n=11 --each word=32,64 %}
// RUN: %if gpu && nvcc %{ %{run} --target=cuda --each log-n=13 --each word=32,64 %}
// RESULT: np.prod([rotate(x, k) for k in range(17)], axis=0)
!ct = !ckks.ct<4>
func.func @main(%x: !ckks.ct<4> {he.range = [0.9, 1.0]}) -> !ct {
  %y = affine.for %i = 0 to 16 iter_args(%v = %x) -> !ct {
    %moved = ckks.rotate %v by 1 : !ct
    %next = ckks.mul %moved, %x : !ct
    affine.yield %next : !ct
  }
  return %y : !ct
}
