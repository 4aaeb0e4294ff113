// A program that switches keys at every level, under every kind of parameters.
// RESULT: np.roll(np.roll(np.roll(np.roll(x, -1)**2, -2)**2, -3)**2, -4)

// RUN: %check-run %s --each word=32,64 --each chain=nested,sliding --each hoist=true,false
// RUN: %check-run %s --security=192 --each word=32,64
// RUN: %check-run %s --security=256 --each word=32,64
// RUN: %check-run %s --precision=4 --each word=32,64
// RUN: %check-run %s --precision=40 --each word=32,64

// RUN: %check-run %s --security=none --each word=32,64 --each log-n=10,11,12,13,14,15,16,17 \
// RUN:   | FileCheck %s --check-prefix=DEGREES
// DEGREES: log_n=10 word=32
// DEGREES: log_n=17 word=32
// DEGREES: log_n=10 word=64
// DEGREES: log_n=17 word=64

// RUN: %python %S/Inputs/every_dnum.py %s
!ct = !ckks.ct<16>
func.func @main(%x: !ct {he.range = [0.9, 1.1]}) -> !ct {
  %0 = ckks.rotate %x by 1 : !ct
  %1 = ckks.mul %0, %0 : !ct
  %2 = ckks.rotate %1 by 2 : !ct
  %3 = ckks.mul %2, %2 : !ct
  %4 = ckks.rotate %3 by 3 : !ct
  %5 = ckks.mul %4, %4 : !ct
  %6 = ckks.rescale %5 : !ct
  %7 = ckks.rotate %6 by 4 : !ct
  return %7 : !ct
}
