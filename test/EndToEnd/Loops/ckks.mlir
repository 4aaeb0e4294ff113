// The rotation alternates, so two iterations make one trip.
// RUN: %check-run %s --check
// RESULT: rotate(rotate(a + table[0] * b, 1) + table[1] * a + table[2] * b, 1) + table[0] * a + table[1] * b
!ct = !ckks.ct<4>
!plain = tensor<4xf64>
func.func @main(%a: !ckks.ct<4> {he.range = [-1.0, 1.0]}, %b: !ckks.ct<4> {he.range = [-1.0, 1.0]}) -> !ct {
  %table = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [0.0, 0.0, 0.0, 0.0], [0.5, -1.0, 0.0, 1.0]]> : tensor<3x4xf64>
  %inputs = tensor.from_elements %b, %a : tensor<2x!ct>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %y = scf.for %i = %c0 to %c5 step %c1 iter_args(%v = %a) -> !ct {
    %parity = arith.remui %i, %c2 : index
    %row = arith.remui %i, %c3 : index
    %input = tensor.extract %inputs[%parity] : tensor<2x!ct>
    %factor = tensor.extract_slice %table[%row, 0] [1, 4] [1, 1] : tensor<3x4xf64> to !plain
    %term = ckks.mul_plain %input, %factor : !ct, !plain
    %is_odd = arith.cmpi eq, %parity, %c1 : index
    %moved = ckks.rotate %v by 1 : !ct
    %chosen = arith.select %is_odd, %moved, %v : !ct
    %next = ckks.add %chosen, %term : !ct
    scf.yield %next : !ct
  }
  return %y : !ct
}
