// RUN: %verify %s --he-prepare

func.func @argument(%x: !secret.secret<f32>) {
  // expected-error @+1 {{'secret.generic' has values of ('f32') where it needs ('f64')}}
  secret.generic(%x: !secret.secret<f32>) {
  ^body(%a: f64):
    secret.yield
  }
  return
}

// -----

func.func @results(%x: f32) {
  %0 = secret.generic() {
    // expected-error @+1 {{'secret.yield' has values of ('f32', 'f32') where it needs ('f32')}}
    secret.yield %x, %x : f32, f32
  } -> !secret.secret<f32>
  return
}

// -----

func.func @no_body() {
  // expected-error @+1 {{a secret.generic needs a body of one block, which ends in secret.yield}}
  secret.generic() {}
  return
}

// -----

func.func @order(%x: f32) {
  secret.generic() {
    // expected-error @+1 {{operand #0 does not dominate this use}}
    %0 = arith.negf %1 : f32
    // expected-note @+1 {{operand defined here}}
    %1 = arith.negf %x : f32
    secret.yield
  }
  return
}

// -----

func.func @promise(%x: !secret.secret<f32>) {
  // expected-error @+1 {{"he.range" has no meaning on 'secret.generic'}}
  secret.generic(%x: !secret.secret<f32> {he.range = [0, 1]}) {
  ^body(%a: f32):
    secret.yield
  }
  return
}

// -----

func.func @stray() {
  // expected-error @+1 {{HEIR's 'secret.yield' is not supported}}
  secret.yield
}

// -----

// expected-error @+1 {{a secret holds one type}}
func.func private @number(!secret.secret<3>)

// -----

// expected-error @+1 {{a secret must be a float, a signless integer}}
func.func @integers(%x: tensor<2x!secret.secret<si16>>) -> tensor<2x!secret.secret<si16>> {
  return %x : tensor<2x!secret.secret<si16>>
}

// -----

func.func @marked_constant(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{this operation is marked secret.secret, but reads no secret}}
  %weight = arith.constant {secret.secret} 0.5 : f64
  %0 = arith.mulf %x, %weight : f64
  return %0 : f64
}
