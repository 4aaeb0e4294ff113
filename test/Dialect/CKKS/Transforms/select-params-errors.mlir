// RUN: %verify %s --ckks-select-params

// expected-error @+1 {{expected one function; run --he-prepare}}
module {}

// -----

// expected-error @+1 {{expected one block that takes and returns ciphertexts}}
func.func @tensors(%x: tensor<4xf64>) -> tensor<4xf64> {
  return %x : tensor<4xf64>
}

// -----

func.func @unexpanded(%x: !ckks.ct<4>) -> !ckks.ct<1> {
  // expected-error @+1 {{must be expanded by --ckks-bsgs first}}
  %0 = ckks.sum %x : !ckks.ct<4> -> !ckks.ct<1>
  return %0 : !ckks.ct<1>
}

// -----

!ct = !ckks.ct<4>
func.func @amplifies(%x: !ct {he.range = [0.0, 1.0e40]}) -> !ct {
  // expected-error @-1 {{a precision of 16 bits is out of reach}}
  %0 = ckks.negate %x : !ct
  %1 = ckks.add %x, %0 : !ct
  %2 = ckks.rotate %1 by 1 : !ct
  return %2 : !ct
}
