// Every slot-wise operation, on complex slots.
// RUN: %check-run %s --each word=32,64 --each hoist=true,false
// RESULT: -(x + y) * (x - y)
// RESULT: (x * c + w) - c
// RESULT: x * x.conj()
// RESULT: 1j * y.conj() + 1j
// RESULT: w
// RESULT: 0 * x
!ct = !ckks.ct<4>
func.func @main(%x: !ct {he.complex, he.range = [-1.0, 1.0]},
                %y: !ct {he.range = [0.0, 3.0]}) -> (!ct, !ct, !ct, !ct, !ct, !ct) {
  %w = arith.constant dense<[1.0, -2.0, 0.0, 0.25]> : tensor<4xf64>
  %c = arith.constant dense<[(1.0, 2.0), (0.0, -1.0), (3.0, 0.0), (-0.5, 0.5)]> : tensor<4xcomplex<f64>>
  %i = arith.constant dense<(0.0, 1.0)> : tensor<4xcomplex<f64>>
  %0 = ckks.add %x, %y : !ct
  %1 = ckks.negate %0 : !ct
  %2 = ckks.sub %x, %y : !ct
  %3 = ckks.mul %1, %2 : !ct
  %4 = ckks.mul_plain %x, %c : !ct, tensor<4xcomplex<f64>>
  %5 = ckks.add_plain %4, %w : !ct, tensor<4xf64>
  %6 = ckks.sub_plain %5, %c : !ct, tensor<4xcomplex<f64>>
  %7 = ckks.conjugate %x : !ct
  %8 = ckks.mul %x, %7 : !ct
  %9 = ckks.conjugate %y : !ct
  %10 = ckks.mul_plain %9, %i : !ct, tensor<4xcomplex<f64>>
  %11 = ckks.add_plain %10, %i : !ct, tensor<4xcomplex<f64>>
  %zero = ckks.zero : !ct
  %12 = ckks.add_plain %zero, %w : !ct, tensor<4xf64>
  %13 = ckks.sub %x, %x : !ct
  return %3, %6, %8, %11, %12, %13 : !ct, !ct, !ct, !ct, !ct, !ct
}
