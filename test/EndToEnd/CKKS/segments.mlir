// RUN: %check-run %s --each word=32,64 --each bsgs=true,false
// RESULT: np.roll(np.tile(x, 4), -1) * y
// RESULT: x + np.roll(x, 1) + np.roll(x, 2) + np.roll(x, 3)
// RESULT: y.reshape(4, 4).sum(axis=0) + x
// RESULT: (x + np.roll(x, 2))[:2]
// RESULT: transform(x, d, [0, -1, 6, 2])
!short = !ckks.ct<4>
!long = !ckks.ct<16>
func.func @main(%x: !short {he.range = [-1.0, 1.0]}, %y: !long {he.range = [-1.0, 1.0]})
    -> (!long, !short, !short, !ckks.ct<2>, !short) {
  %repeated = ckks.resize %x : !short -> !long
  %shifted = ckks.rotate %repeated by 1 : !long
  %product = ckks.mul %shifted, %y : !long

  %total = ckks.sum %x : !short -> !ckks.ct<1>
  %spread = ckks.resize %total : !ckks.ct<1> -> !short

  %columns = ckks.sum %y : !long -> !short
  %sum = ckks.add %columns, %x : !short

  %half = ckks.rotate %x by 2 : !short
  %periodic = ckks.add %x, %half : !short
  %period = ckks.resize %periodic : !short -> !ckks.ct<2>

  // The last two offsets name one diagonal.
  %d = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [0.5, 0.0, -1.0, 2.0], [1.0, 1.0, 1.0, 1.0], [-3.0, 0.0, 0.0, 1.0]]> : tensor<4x4xf64>
  %mapped = ckks.linear_transform %x, %d at [0, -1, 6, 2] : !short, tensor<4x4xf64>
  return %product, %spread, %sum, %period, %mapped : !long, !short, !short, !ckks.ct<2>, !short
}
