// RUN: %verify %s --convert-ckks-to-rns

// expected-error @+1 {{expected a 'ckks.plan'; run --ckks-select-params}}
module {}

// -----

!product = !ckks.ct<4, level = 1, scale = "0x1p60", degree = 2>
module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0, primes = [1073692673, 1073668097, 1073651713],
    levels = [[0:2], [0:3]], value_bits = 30, plain_bits = 24, precision = 12>} {
  // expected-error @+1 {{arguments and results must be ciphertexts of degree 1}}
  func.func @degree_two(%x: !product) -> !product {
    return %x : !product
  }
}

// -----

module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0, primes = [1073692673, 1073668097, 1073651713],
    levels = [[0:2], [0:3]], value_bits = 30, plain_bits = 24, precision = 12>} {
  // expected-error @+1 {{expected a body of one block}}
  func.func private @declared()
}

// -----

module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0, primes = [1073692673, 1073668097, 1073651713],
    levels = [[0:2], [0:3]], value_bits = 30, plain_bits = 24, precision = 12>} {
  func.func @unmanaged() {
    // expected-error @+1 {{has no level; run --ckks-manage-levels}}
    %0 = ckks.zero : !ckks.ct<4>
    return
  }
}

// -----

!ct = !ckks.ct<4, level = 1, scale = "0x1p30">
module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0, primes = [1073692673, 1073668097, 1073651713],
    levels = [[0:2], [0:3]], value_bits = 30, plain_bits = 24, precision = 12>} {
  func.func @sparse(%x: !ct) -> !ct {
    %w = arith.constant sparse<[[0]], [1.0]> : tensor<4xf64>
    // expected-error @+1 {{needs a constant plaintext}}
    %0 = ckks.add_plain %x, %w : !ct, tensor<4xf64>
    return %0 : !ct
  }
}

// -----

!bottom = !ckks.ct<4, level = 0, scale = "0x1p30">
!top = !ckks.ct<4, level = 1, scale = "0x1p30">
module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713],
    levels = [[0:1], [0:3]], value_bits = 30, plain_bits = 24, precision = 12,
    bootstrap = <slim = false, bits = 12, slots = 4, to_slots = 1,
                 to_coefficients = 1, ladder = []>>} {
  func.func @unexpanded(%x: !bottom) -> !top {
    // expected-error @+1 {{run --ckks-expand-bootstrap}}
    %0 = ckks.bootstrap %x : !bottom -> !top
    return %0 : !top
  }
}

// -----

!bottom = !ckks.ct<4, level = 0, scale = "0x1p30">
!top = !ckks.ct<2048, level = 1, scale = "0x1p20">
module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713],
    levels = [[0:1], [0:3]], value_bits = 30, plain_bits = 24, precision = 12,
    bootstrap = <slim = false, bits = 12, slots = 4, to_slots = 1,
                 to_coefficients = 1, ladder = []>>} {
  func.func @lower_scale(%x: !bottom) -> !top {
    // expected-error @+1 {{cannot lower the scale}}
    %0 = ckks.mod_raise %x : !bottom -> !top
    return %0 : !top
  }
}

// -----

!bottom = !ckks.ct<4, level = 0, scale = "0x1p30">
!top = !ckks.ct<2048, level = 1, scale = "0x1p30">
module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713],
    levels = [[0:2], [0:3]], value_bits = 30, plain_bits = 24, precision = 12,
    bootstrap = <slim = false, bits = 12, slots = 4, to_slots = 1,
                 to_coefficients = 1, ladder = []>>} {
  func.func @few_primes(%x: !bottom) -> !top {
    // expected-error @+1 {{needs primes outside level 0}}
    %0 = ckks.mod_raise %x : !bottom -> !top
    return %0 : !top
  }
}

// -----

!bottom = !ckks.ct<4, level = 0, scale = "0x1p30">
!top = !ckks.ct<16384, level = 1, scale = "0x1p30">
module attributes {ckks.plan = #ckks.plan<
    log_n = 15, word = 32, security = 128,
    primes = [1073479681, 1072496641, 1071513601, 1070727169, 1069219841, 1068564481, 1068433409],
    levels = [[4:7], [0:7]], value_bits = 30, plain_bits = 24, precision = 12,
    bootstrap = <slim = false, bits = 12, slots = 4, to_slots = 1,
                 to_coefficients = 1, ladder = []>>} {
  func.func @insecure(%x: !bottom) -> !top {
    // expected-error @+1 {{a key of 180 bits under its sparse secret, but 128-bit security at N = 2^15 allows at most 162}}
    %0 = ckks.mod_raise %x : !bottom -> !top
    return %0 : !top
  }
}

// -----

!ct = !ckks.ct<4, level = 1, scale = "0x1p30">
module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0, primes = [1073692673, 1073668097, 1073651713],
    levels = [[0:2], [0:3]], value_bits = 30, plain_bits = 24, precision = 12>} {
  func.func @loop_from_one(%x: !ct) -> !ct {
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    // expected-error @+1 {{must be an scf.for from 0 to a constant}}
    %0 = scf.for %i = %c1 to %c5 step %c1 iter_args(%a = %x) -> !ct {
      scf.yield %a : !ct
    }
    return %0 : !ct
  }
}
