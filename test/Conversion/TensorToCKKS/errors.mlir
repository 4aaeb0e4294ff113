// RUN: %verify %s --convert-tensor-to-ckks

func.func @two_secrets(%x: f64 {secret.secret}, %y: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{'math.atan2' can take only one secret}}
  %0 = math.atan2 %x, %y : f64
  return %0 : f64
}

// -----

func.func @integer(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{only floats, integers of up to 64 bits and static tensors of them are supported, not 'i128'}}
  %0 = arith.constant 1 : i128
  return %x : f64
}

// -----

func.func @sparse(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{only dense constants are supported}}
  %0 = arith.constant sparse<[[0]], [1.0]> : tensor<4xf64>
  return %x : f64
}

// -----

func.func @equality(%x: f64 {secret.secret}, %y: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{cannot be tested for equality}}
  %0 = arith.cmpf oeq, %x, %y : f64
  %1 = arith.uitofp %0 : i1 to f64
  return %1 : f64
}

// -----

!v = tensor<2xf64>
func.func @zero_divisor(%x: !v {secret.secret}) -> !v {
  %divisor = arith.constant dense<[1.0, 0.0]> : !v
  // expected-error @+1 {{this divides by zero}}
  %0 = arith.divf %x, %divisor : !v
  return %0 : !v
}

// -----

!v = tensor<2xf64>
func.func @infinite(%x: !v {secret.secret}) -> !v {
  %mask = arith.constant dense<[0.0, 0xFFF0000000000000]> : !v
  // expected-error @+1 {{a public factor or addend here is not finite}}
  %0 = arith.addf %x, %mask : !v
  return %0 : !v
}

// -----

func.func @public_f8(%x: f32 {secret.secret}, %w: f32) -> f32 {
  // expected-error @+1 {{the evaluator can round only to the nearest f32, f16 or bf16}}
  %0 = arith.truncf %w : f32 to f8E5M2
  return %x : f32
}

// -----

!v = tensor<2xf64>
func.func @uneven_loop(%x: !v {secret.secret}) -> !v {
  %w = arith.constant dense<[1.0, 4.0]> : !v
  %limit = arith.constant 3.0 : f64
  %0 = linalg.map ins(%x, %w : !v, !v) outs(%x : !v) (%a: f64, %b: f64, %out: f64) {
    // expected-error @+1 {{a loop in a linalg body must run equally often at every point}}
    %large = scf.while (%old = %b) : (f64) -> f64 {
      %small = arith.cmpf olt, %old, %limit : f64
      scf.condition(%small) %old : f64
    } do {
    ^bb0(%old: f64):
      %new = arith.addf %old, %old : f64
      scf.yield %new : f64
    }
    %product = arith.mulf %a, %large : f64
    linalg.yield %product : f64
  }
  return %0 : !v
}
