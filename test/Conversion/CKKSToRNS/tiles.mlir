// RUN: he-opt %s --convert-ckks-to-rns | FileCheck %s
// Tiles are encoded without their repeats.

!x = !ckks.ct<16, level = 0, scale = "0x1p20">

module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0, primes = [1073692673, 1073668097],
    levels = [[0:2]], value_bits = 30, plain_bits = 24, precision = 12>} {
  // 0 5 5 0  0 5 5 0  0 5 5 0  0 5 5 0
  // CHECK-LABEL: func @periodic
  // CHECK: %[[T:.*]] = ckks.tiles <4, strides [4, 1], starts [1], counts [1, 2], values [5.000000e+00]>
  // CHECK: rns.encode %[[T]] {{.*}} : tensor<4xf64>
  func.func @periodic(%x: !x) -> !x {
    %p = ckks.tiles <16, strides [4, 1], starts [1, 9], counts [2, 2, 2, 2], values [5.0, 5.0]> : tensor<16xf64>
    %y = ckks.add_plain %x, %p : !x, tensor<16xf64>
    return %y : !x
  }

  // 5 0 5 0  5 0 5 0  5 0 5 0  5 0 5 0, in tiles that do not repeat.
  // CHECK-LABEL: func @uneven
  // CHECK: %[[C:.*]] = arith.constant dense<[5.000000e+00, 0.000000e+00]>
  // CHECK: rns.encode %[[C]]
  func.func @uneven(%x: !x) -> !x {
    %p = ckks.tiles <16, strides [2], starts [0, 6], counts [3, 5], values [5.0, 5.0]> : tensor<16xf64>
    %y = ckks.add_plain %x, %p : !x, tensor<16xf64>
    return %y : !x
  }

  // CHECK-LABEL: func @aperiodic
  // CHECK: rns.encode {{.*}} : tensor<16xf64>
  func.func @aperiodic(%x: !x) -> !x {
    %p = ckks.tiles <16, strides [4, 1], starts [1, 9], counts [2, 2, 2, 2], values [5.0, 7.0]> : tensor<16xf64>
    %y = ckks.add_plain %x, %p : !x, tensor<16xf64>
    return %y : !x
  }
}
