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
