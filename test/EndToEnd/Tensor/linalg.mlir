// Named linalg operations on a matrix of f32, whose shape must come back.
// RUN: %check-run %s
// RESULT: -((x + 2) * x - w)
!m = tensor<2x3xf32>
func.func @main(%x: tensor<2x3xf32> {secret.secret, he.range = [0.0, 0.1]}) -> !m {
  %w = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %two = arith.constant 2.0 : f32
  %empty = tensor.empty() : !m
  %twos = linalg.fill ins(%two : f32) outs(%empty : !m) -> !m
  %0 = linalg.add ins(%x, %twos : !m, !m) outs(%empty : !m) -> !m
  %1 = linalg.mul ins(%0, %x : !m, !m) outs(%empty : !m) -> !m
  %2 = linalg.sub ins(%1, %w : !m, !m) outs(%x : !m) -> !m
  %3 = linalg.negf ins(%2 : !m) outs(%empty : !m) -> !m
  return %3 : !m
}
