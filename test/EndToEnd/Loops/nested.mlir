// RUN: %check-run %s --check
// RESULT: x + sum(y / (i + 1) + j * x for i in range(4) for j in range(-1, 4, 2))
// RESULT: 3 * x + 5 * y
!v = tensor<5xf64>
func.func @main(%x: tensor<5xf64> {secret.secret, he.range = [-1.0, 1.0]},
                %y: tensor<5xf64> {secret.secret, he.range = [0.0, 1.0]}) -> (!v, !v) {
  %one = arith.constant 1.0 : f64
  %total:2 = affine.for %i = 0 to 4 iter_args(%u = %x, %count = %one) -> (!v, f64) {
    %divisor = tensor.splat %count : !v
    %inner = affine.for %j = -1 to 4 step 2 iter_args(%v = %u) -> !v {
      %integer = arith.index_cast %j : index to i32
      %real = arith.sitofp %integer : i32 to f64
      %factor = tensor.splat %real : !v
      %share = arith.divf %y, %divisor : !v
      %term = arith.mulf %x, %factor : !v
      %both = arith.addf %share, %term : !v
      %next = arith.addf %v, %both : !v
      affine.yield %next : !v
    }
    %more = arith.addf %count, %one : f64
    affine.yield %inner, %more : !v, f64
  }

  // The carried values change places.
  %fibonacci:2 = affine.for %i = 0 to 4 iter_args(%a = %x, %b = %y) -> (!v, !v) {
    %sum = arith.addf %a, %b : !v
    affine.yield %b, %sum : !v, !v
  }
  return %total#0, %fibonacci#1 : !v, !v
}
