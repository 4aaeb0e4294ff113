// A program with its own plan, levels and scales is run as it stands. The
// input's scale is the prime that the rescale drops.
// RUN: %check-run %s --precision=12 | FileCheck %s
// CHECK: log_n=13 word=32 {{.*}} key_switches=2
// RESULT: np.roll(x * x, -1) + x
!top = !ckks.ct<8, level = 1, scale = "1073479681">
!product = !ckks.ct<8, level = 1, scale = "1152358625519861761", degree = 2>
!linear = !ckks.ct<8, level = 1, scale = "1152358625519861761">
!bottom = !ckks.ct<8, level = 0, scale = "1073479681">
module attributes {ckks.plan = #ckks.plan<
    log_n = 13, word = 32, security = 128,
    primes = [1073692673, 1073643521, 1073479681], levels = [[0:2], [0:3]],
    value_bits = 30, plain_bits = 24, precision = 12>} {
  func.func @main(%x: !top {he.range = [-1.0, 1.0]}) -> !bottom {
    %0 = ckks.mul %x, %x : !top -> !product
    %1 = ckks.relinearize %0 : !product -> !linear
    %2 = ckks.rotate %1 by 1 : !linear
    %3 = ckks.rescale %2 : !linear -> !bottom
    %4 = ckks.drop_level %x : !top -> !bottom
    %5 = ckks.add %3, %4 : !bottom
    return %5 : !bottom
  }
}
