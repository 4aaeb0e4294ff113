// RUN: %verify %s --he-prepare

func.func @entry(%x: f64 {secret.secret}) -> f64 {
  return %x : f64
}
// A misspelling is refused even outside the entry.
// expected-error @+1 {{unknown attribute 'secret.secert'; expected secret.secret or he.range}}
func.func private @other(f64 {secret.secert})

// -----

// expected-error @+1 {{unknown attribute 'he.range' in this place}}
module attributes {he.range = [0.0, 1.0]} {}

// -----

// expected-error @+1 {{the entry function needs a body of one block}}
func.func private @declared(f64 {secret.secret}) -> f64

// -----

// expected-error @+1 {{the entry function returns nothing}}
func.func @nothing(%x: f64 {secret.secret}) {
  return
}

// -----

func.func @not_a_number(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{this constant is not finite}}
  %0 = arith.constant 0x7FF8000000000000 : f64
  return %0 : f64
}

// -----

func.func @calls(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{cannot inline @calls: it is recursive}}
  %0 = call @calls(%x) : (f64) -> f64
  return %0 : f64
}

// -----

// expected-error @+1 {{unknown attribute 'he.rang'}}
func.func @misspelt(%x: f64 {secret.secret, he.rang = [0.0, 1.0]}) -> f64 {
  return %x : f64
}

// -----

// expected-error @+1 {{he.range must be two finite numbers}}
func.func @reversed(%x: f64 {secret.secret, he.range = [1.0, 0.0]}) -> f64 {
  return %x : f64
}

// -----

// expected-error @+1 {{he.range must be two finite numbers}}
func.func @one_bound(%x: f64 {secret.secret, he.range = 1.0}) -> f64 {
  return %x : f64
}

// -----

// expected-error @+1 {{secret.secret takes no value}}
func.func @valued(%x: f64 {secret.secret = false}) -> f64 {
  return %x : f64
}

// -----

// expected-error @+1 {{the shape does not fit in 4 slots}}
func.func @shape(%x: !ckks.ct<4> {he.shape = array<i64: 2, 3>}) -> !ckks.ct<4> {
  return %x : !ckks.ct<4>
}

// -----

// expected-error @+1 {{no secret argument}}
func.func @clear(%x: f64) -> f64 {
  return %x : f64
}

// -----

// expected-error @+1 {{a public argument must be a float, a signless integer of up to 64 bits or a tensor of those, not 'i128'}}
func.func @public(%x: f64 {secret.secret}, %y: i128) -> f64 {
  %0 = arith.addi %y, %y : i128
  return %x : f64
}

// -----

// expected-error @+1 {{a secret must be a float, a signless integer of up to 64 bits or a tensor of those, not 'ui32'}}
func.func @integer(%x: ui32 {secret.secret}) -> ui32 {
  return %x : ui32
}

// -----

// expected-error @+1 {{dynamic shapes are not supported}}
func.func @dynamic(%x: tensor<?xf64> {secret.secret}) -> tensor<?xf64> {
  return %x : tensor<?xf64>
}

// -----

// expected-error @+1 {{dynamic shapes are not supported}}
func.func @unranked(%x: tensor<*xf64> {secret.secret}) -> tensor<*xf64> {
  return %x : tensor<*xf64>
}

// -----

// expected-error @+1 {{a tensor needs from 1 to 2^26 elements}}
func.func @empty(%x: tensor<0xf64> {secret.secret}) -> tensor<0xf64> {
  return %x : tensor<0xf64>
}

// -----

// expected-error @+1 {{a tensor needs from 1 to 2^26 elements}}
func.func @vast(%x: tensor<4294967296x4294967296xf64> {secret.secret}) -> tensor<4294967296x4294967296xf64> {
  return %x : tensor<4294967296x4294967296xf64>
}

// -----

// expected-error @+1 {{in a function on ciphertexts, every argument must be one}}
func.func @mixed(%x: !ckks.ct<4>, %y: tensor<4xf64>) -> !ckks.ct<4> {
  return %x : !ckks.ct<4>
}

// -----

func.func @infinite_plaintext(%x: !ckks.ct<4>) -> !ckks.ct<4> {
  // expected-error @+1 {{this constant is not finite}}
  %p = arith.constant dense<0x7FF0000000000000> : tensor<4xf64>
  %0 = ckks.add_plain %x, %p : !ckks.ct<4>, tensor<4xf64>
  return %0 : !ckks.ct<4>
}

// -----

func.func private @relu(f64) -> f64
func.func @external(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{cannot inline @relu: it is only declared}}
  %0 = call @relu(%x) : (f64) -> f64
  return %0 : f64
}

// -----

func.func @indirect(%x: f64 {secret.secret}) -> f64 {
  %f = constant @indirect : (f64) -> f64
  // expected-error @+1 {{indirect calls are not supported}}
  %0 = call_indirect %f(%x) : (f64) -> f64
  return %0 : f64
}

// -----

func.func @domain(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{domain_lower and domain_upper must be finite numbers, in that order}}
  %0 = math.exp %x {domain_lower = 1.0, domain_upper = 0.0} : f64
  return %0 : f64
}

// -----

func.func @degree(%x: f64 {secret.secret}) -> f64 {
  // expected-warning @+1 {{ignoring half a domain}}
  %0 = math.exp %x {domain_lower = 1.0} : f64
  // expected-error @+1 {{degree must be an integer from 1 to 1023}}
  %1 = math.exp %x {degree = 0} : f64
  return %1 : f64
}

// -----

func.func @elided(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{the file has no data for the resource '__elided__'}}
  %0 = arith.constant dense_resource<__elided__> : tensor<4xf32>
  return %x : f64
}

// -----

func.func @short(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{the resource 'one' has 4 bytes, which do not fit 'tensor<4xf32>'}}
  %0 = arith.constant dense_resource<one> : tensor<4xf32>
  return %x : f64
}
{-# dialect_resources: {builtin: {one: "0x040000000000803F"}} #-}

// -----

func.func @opaque(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{a resource must hold numbers}}
  %0 = arith.constant dense_resource<text> : tensor<1x!ckks.ct<4>>
  return %x : f64
}
{-# dialect_resources: {builtin: {text: "0x040000000000803F"}} #-}

// -----

!v = tensor<2xf64>
func.func @tensor_in_body(%x: !v {secret.secret}) -> !v {
  %0 = linalg.map ins(%x : !v) outs(%x : !v) (%a: f64, %out: f64) {
    // expected-error @+1 {{this body can compute only scalars}}
    %splat = tensor.splat %a : !v
    linalg.yield %a : f64
  }
  return %0 : !v
}

// -----

func.func @heir(%x: f64 {secret.secret}) -> f64 {
  // expected-error @+1 {{'tensor_ext.rotate' is not supported here}}
  %0 = tensor_ext.rotate %x, %x : f64, f64
  return %0 : f64
}

// -----

// expected-error @+1 {{he.columns must be a list of strings}}
func.func private @f(tensor<3x2xf64> {he.columns = "age"})

// -----

// expected-error @+1 {{he.columns must be a list of strings}}
func.func private @f(tensor<3x2xf64> {he.columns = ["age", 2]})

// -----

// expected-error @+1 {{a name in he.columns cannot be empty}}
func.func private @f(tensor<3x2xf64> {he.columns = ["age", ""]})

// -----

// expected-error @+1 {{he.columns names 'age' twice}}
func.func private @f(tensor<3x2xf64> {he.columns = ["age", "age"]})

// -----

// expected-error @+1 {{he.columns has 3 name(s), but the argument's last dimension has size 2}}
func.func private @f(tensor<3x2xf64> {he.columns = ["a", "b", "c"]})

// -----

// expected-error @+1 {{he.resolution must be a positive finite number}}
func.func private @f(tensor<3x2xf64> {he.resolution = 0.0})

// -----

// expected-error @+1 {{he.resolution must be a positive finite number}}
func.func private @f(tensor<3x2xf64> {he.resolution = 0x7FF0000000000000 : f64})

// -----

// expected-error @+1 {{he.resolution must be a positive finite number}}
func.func private @f(tensor<3x2xf64> {he.resolution = "1"})

// -----

// expected-error @+1 {{a list in he.resolution must have a positive finite number, or 0, for each column}}
func.func private @f(tensor<3x2xf64> {he.resolution = [1.0, -1.0]})

// -----

// expected-error @+1 {{he.resolution has 3 number(s), but the argument's last dimension has size 2}}
func.func private @f(tensor<3x2xf64> {he.resolution = [1.0, 0.0, 0.1]})

// -----

func.func @f(%x: f64 {secret.secret, he.resolution = 1}) -> f64 {
  // expected-error @+1 {{unknown attribute 'he.resolution'}}
  %0 = arith.addf %x, %x {he.resolution = 2} : f64
  return %0 : f64
}
