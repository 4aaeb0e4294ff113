// Rotations wrap at the logical length, and equal ones share a key.
// RUN: %check-run %s --each word=32,64 --each hoist=true,false | FileCheck %s
// CHECK-COUNT-4: rotation_keys=2
// RESULT: x
// RESULT: np.roll(x, 3)
// RESULT: np.roll(x, -1)
// RESULT: x
// RESULT: np.roll(x * x, -1)
!ct = !ckks.ct<8>
func.func @main(%x: !ct {he.range = [-1.0, 1.0]}) -> (!ct, !ct, !ct, !ct, !ct) {
  %zero = ckks.rotate %x by 0 : !ct
  %negative = ckks.rotate %x by -3 : !ct
  %past = ckks.rotate %x by 4294967305 : !ct
  %whole = ckks.rotate %x by -9223372036854775808 : !ct
  %square = ckks.mul %x, %x : !ct
  %early = ckks.rotate %square by 1 : !ct
  %late = ckks.relinearize %early : !ct
  return %zero, %negative, %past, %whole, %late : !ct, !ct, !ct, !ct, !ct
}
