// Addends of very different magnitudes and depths, and a cancellation that is
// only right if the small addend keeps its digits beside the large one.
// RUN: %check-run %s --each word=32,64 --each chain=nested,sliding
// RESULT: x**8 + large
// RESULT: x**4 * 1e-9 + x
// RESULT: x
// RESULT: x**2 * 1e-9 + 1e9
// RESULT: narrow**2 - 1e6
!v = tensor<16xf64>
func.func @main(%x: tensor<16xf64> {secret.secret, he.range = [-1.0, 1.0]},
                %large: tensor<16xf64> {secret.secret, he.range = [-1.0e7, 1.0e7]},
                %narrow: tensor<16xf64> {secret.secret, he.range = [1000.0, 1000.01]})
    -> (!v, !v, !v, !v, !v) {
  %tiny = arith.constant dense<1.0e-9> : tensor<16xf64>
  %million = arith.constant dense<1.0e6> : tensor<16xf64>
  %billion = arith.constant dense<1.0e9> : tensor<16xf64>
  %x2 = arith.mulf %x, %x : !v
  %x4 = arith.mulf %x2, %x2 : !v
  %x8 = arith.mulf %x4, %x4 : !v
  %deep = arith.addf %x8, %large : !v
  %small = arith.mulf %x4, %tiny : !v
  %shallow = arith.addf %small, %x : !v
  %both = arith.addf %x, %large : !v
  %back = arith.subf %both, %large : !v
  %speck = arith.mulf %x2, %tiny : !v
  %lifted = arith.addf %speck, %billion : !v
  %n2 = arith.mulf %narrow, %narrow : !v
  %centred = arith.subf %n2, %million : !v
  return %deep, %shallow, %back, %lifted, %centred : !v, !v, !v, !v, !v
}
