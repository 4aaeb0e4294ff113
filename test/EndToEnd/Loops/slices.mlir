// Rows that no power of two aligns, columns, single elements, and a slice of a
// carried value.
// RUN: %check-run %s --check
// RESULT: weights @ m
// RESULT: m[:, 1] + m[:, 3] + m[:, 5]
// RESULT: m[0, 0] * m[1, 1] * m[2, 2]
// RESULT: np.full(6, m[0, 1] + m[0, 2]) + m[0]
!m = tensor<3x6xf64>
!row = tensor<6xf64>
!column = tensor<3xf64>
func.func @main(%m: tensor<3x6xf64> {secret.secret, he.range = [-1.0, 1.0]}) -> (!row, !column, f64, !row) {
  %weights = arith.constant dense<[1.0, 0.0, -0.5]> : tensor<3xf64>
  %no_row = arith.constant dense<0.0> : !row
  %mean = affine.for %i = 0 to 3 iter_args(%sum = %no_row) -> !row {
    %row = tensor.extract_slice %m[%i, 0] [1, 6] [1, 1] : !m to !row
    %weight = tensor.extract %weights[%i] : !column
    %factor = linalg.fill ins(%weight : f64) outs(%sum : !row) -> !row
    %term = arith.mulf %row, %factor : !row
    %next = arith.addf %sum, %term : !row
    affine.yield %next : !row
  }

  %no_column = tensor.empty() : !column
  %odd = affine.for %j = 1 to 6 step 2 iter_args(%sum = %no_column) -> !column {
    %column = tensor.extract_slice %m[0, %j] [3, 1] [1, 1] : !m to !column
    %next = arith.addf %sum, %column : !column
    affine.yield %next : !column
  }

  %one = arith.constant 1.0 : f64
  %diagonal = affine.for %i = 0 to 3 iter_args(%product = %one) -> f64 {
    %entry = tensor.extract %m[%i, %i] : !m
    %next = arith.mulf %product, %entry : f64
    affine.yield %next : f64
  }

  %top = tensor.extract_slice %m[0, 0] [1, 6] [1, 1] : !m to !row
  %raised:2 = affine.for %j = 1 to 3 iter_args(%sum = %top, %kept = %top) -> (!row, !row) {
    %entry = tensor.extract %kept[%j] : !row
    %term = tensor.splat %entry : !row
    %next = arith.addf %sum, %term : !row
    affine.yield %next, %kept : !row, !row
  }
  return %mean, %odd, %diagonal, %raised#0 : !row, !column, f64, !row
}
