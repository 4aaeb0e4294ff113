// The program that every back end runs. These checks keep it covering every
// shape of kernel and everything that a kernel can do.

// RUN: he-opt %s --he-pipeline="security=none log-n=10 word=32 chain=sliding dnum=2" \
// RUN:   | he-translate --emit-portable | FileCheck %s
// CHECK-DAG: Shape::Pointwise
// CHECK-DAG: Shape::Forward
// CHECK-DAG: Shape::Inverse
// CHECK-DAG: limb.add(
// CHECK-DAG: limb.sub(
// CHECK-DAG: limb.mul(
// CHECK-DAG: limb.neg(
// CHECK-DAG: limb.scale(
// CHECK-DAG: limb.constant(
// CHECK-DAG: limb.loadPeriodic(
// CHECK-DAG: limb.dotPeriodic(
// CHECK-DAG: Permuted(
// CHECK-DAG: limb.storeLifted(
// CHECK-DAG: Approximate{}
// CHECK-DAG: Exact{}
// CHECK-DAG: Sums<2>{}

// Fusion and batching change no bit.
// RUN: %check-run %s --same-bits --each log-n=10 --each word=32,64 --each chain=nested,sliding \
// RUN:   --each hoist=true,false --each fuse=true,false --each batch=true,false

// RESULT: (transform(x, d, [0, 1, 2, 3]) + w)**2 * y.conj() - 0.5
// RESULT: -np.roll(y, -1)
// RESULT: x
!ct = !ckks.ct<4>
func.func @main(%x: !ct {he.range = [-1.0, 1.0]},
                %y: !ct {he.complex, he.range = [-1.0, 1.0]}) -> (!ct, !ct, !ct) {
  %d = arith.constant dense<[[0.1, 0.2, 0.3, 0.4], [0.5, 0.0, -1.0, 0.2], [0.3, 0.1, 0.7, -0.2], [-0.3, 0.0, 0.6, 1.0]]> : tensor<4x4xf64>
  %w = arith.constant dense<[1.0, -0.5, 0.0, 0.25]> : tensor<4xf64>
  %half = arith.constant dense<0.5> : tensor<4xf64>
  %0 = ckks.linear_transform %x, %d at [0, 1, 2, 3] : !ct, tensor<4x4xf64>
  %1 = ckks.add_plain %0, %w : !ct, tensor<4xf64>
  %2 = ckks.mul %1, %1 : !ct
  %3 = ckks.conjugate %y : !ct
  %4 = ckks.mul %2, %3 : !ct
  %5 = ckks.sub_plain %4, %half : !ct, tensor<4xf64>
  %6 = ckks.rotate %y by 1 : !ct
  %7 = ckks.negate %6 : !ct
  return %5, %7, %x : !ct, !ct, !ct
}
