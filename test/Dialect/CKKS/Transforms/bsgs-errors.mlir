// RUN: %verify %s --ckks-bsgs

func.func @variable(%x: !ckks.ct<4>, %d: tensor<1x4xf64>) -> !ckks.ct<4> {
  // expected-error @+1 {{needs constant diagonals}}
  %0 = ckks.linear_transform %x, %d at [1] : !ckks.ct<4>, tensor<1x4xf64>
  return %0 : !ckks.ct<4>
}
