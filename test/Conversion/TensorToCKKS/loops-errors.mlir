// RUN: %verify %s --convert-tensor-to-ckks

func.func @while(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{how often a loop runs must be known in advance}}
  %0 = scf.while (%v = %x) : (f64) -> f64 {
    %more = arith.cmpf olt, %v, %x : f64
    scf.condition(%more) %v : f64
  } do {
  ^bb0(%v: f64):
    scf.yield %v : f64
  }
  return %0 : f64
}

// -----

func.func @out_of_bounds(%x: tensor<2x3xf64> {secret.secret}) -> tensor<2x3xf64> {
  affine.for %i = 0 to 3 {
    // expected-error @+1 {{index 3 is out of bounds: dimension 1 of 'tensor<2x3xf64>' has size 3}}
    %0 = tensor.extract_slice %x[0, %i] [1, 2] [1, 1] : tensor<2x3xf64> to tensor<2xf64>
  }
  return %x : tensor<2x3xf64>
}

// -----

func.func @before_the_table(%x: !ckks.ct<4>) -> !ckks.ct<4> {
  %table = tensor.from_elements %x, %x : tensor<2x!ckks.ct<4>>
  affine.for %i = -1 to 1 {
    // expected-error @+1 {{index -1 is out of bounds}}
    %0 = tensor.extract %table[%i] : tensor<2x!ckks.ct<4>>
  }
  return %x : !ckks.ct<4>
}

// -----

func.func @no_step(%x: f64 {secret.secret}) -> f64 {
  %one = arith.constant 1 : index
  %zero = arith.subi %one, %one : index
  // expected-error @+1 {{a loop's step must be positive, not 0}}
  scf.for %i = %zero to %one step %zero {}
  return %x : f64
}

// -----

func.func @overflows(%x: f64 {secret.secret}) -> f64 {
  %two = arith.constant 2.0 : f64
  affine.for %i = 0 to 20 iter_args(%a = %two) -> f64 {
    // expected-error @+1 {{this value is not finite}}
    %square = arith.mulf %a, %a : f64
    affine.yield %square : f64
  }
  return %x : f64
}

// -----

func.func @no_quotient(%x: f64 {secret.secret}) -> f64 {
  %six = arith.constant 6 : index
  affine.for %i = 0 to 2 {
    // expected-error @+1 {{cannot compute 'arith.divui' of 6 : index, 0 : index}}
    %0 = arith.divui %six, %i : index
  }
  return %x : f64
}

// -----

func.func @endless(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{the program runs more than 4194304 operations}}
  affine.for %i = -9000000000000000000 to 9000000000000000000 {}
  return %x : f64
}

// -----

func.func @multiplied_out(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{the program runs more than 4194304 operations}}
  %y = affine.for %i = 0 to 3000 iter_args(%u = %x) -> f64 {
    %z = affine.for %j = 0 to 3000 iter_args(%v = %u) -> f64 {
      %next = arith.mulf %v, %x : f64
      affine.yield %next : f64
    }
    affine.yield %z : f64
  }
  return %y : f64
}

// -----

func.func @unrolls(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{this loop would unroll to more than 65536 operations}}
  %y = affine.for %i = 0 to 40000 iter_args(%u = %x) -> f64 {
    %z = affine.for %j = 0 to affine_map<(i) -> (i)>(%i) iter_args(%v = %u) -> f64 {
      %next = arith.mulf %v, %x : f64
      affine.yield %next : f64
    }
    affine.yield %z : f64
  }
  return %y : f64
}
