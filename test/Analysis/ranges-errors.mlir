// RUN: %verify %s --ckks-select-params

func.func @grows(%x: !ckks.ct<4> {he.range = [0.0, 1.0e60]}) -> !ckks.ct<4> {
  // expected-error @+1 {{the range of this value grows beyond 1e90}}
  %0 = ckks.mul %x, %x : !ckks.ct<4>
  return %0 : !ckks.ct<4>
}

// -----

func.func @shrinks(%x: !ckks.ct<4> {he.range = [0.0, 1.0e-60]}) -> !ckks.ct<4> {
  // expected-error @+1 {{the range of this value shrinks below 1e-90}}
  %0 = ckks.mul %x, %x : !ckks.ct<4>
  return %0 : !ckks.ct<4>
}

// -----

func.func @impossible(%x: !ckks.ct<4> {he.range = [0.0, 1.0]}) -> !ckks.ct<4> {
  // expected-error @+1 {{the promised range cannot hold}}
  %0 = ckks.promise %x first 4 in [2.0, 3.0] : !ckks.ct<4>
  return %0 : !ckks.ct<4>
}

// -----

func.func @variable(%x: !ckks.ct<4>) -> !ckks.ct<4> {
  // expected-error @+1 {{'tensor.empty'}}
  %w = tensor.empty() : tensor<4xf64>
  %0 = ckks.mul_plain %x, %w : !ckks.ct<4>, tensor<4xf64>
  return %0 : !ckks.ct<4>
}

// -----

func.func @comes_back(%x: !ckks.ct<4> {he.range = [0.0, 1.0e-60]}, %y: !ckks.ct<4>) -> !ckks.ct<4> {
  %huge = arith.constant dense<1.0e120> : tensor<4xf64>
  // expected-error @+1 {{the range of this value shrinks below 1e-90}}
  %0 = ckks.mul %x, %x : !ckks.ct<4>
  %1 = ckks.mul_plain %0, %huge : !ckks.ct<4>, tensor<4xf64>
  %2 = ckks.add %1, %y : !ckks.ct<4>
  return %2 : !ckks.ct<4>
}
