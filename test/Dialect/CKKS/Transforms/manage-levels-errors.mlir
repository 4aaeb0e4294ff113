// RUN: %verify %s --ckks-manage-levels

// expected-error @+1 {{needs a 'ckks.plan'; run --ckks-select-params}}
func.func @no_plan(%x: !ckks.ct<8>) -> !ckks.ct<8> {
  return %x : !ckks.ct<8>
}

// -----

!ct = !ckks.ct<8>
!full = !ckks.ct<8, level = 0, scale = "0x1p58">
module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0, primes = [1073692673, 1073668097, 1073651713],
    levels = [[0:2], [0:3]], value_bits = 30, plain_bits = 24, precision = 12>} {
  func.func @too_few_levels(%x: !ct) -> !ct {
    %0 = ckks.rescale %x : !ct
    // expected-error @+1 {{the plan has 2 levels, and the program needs 3}}
    %1 = ckks.rescale %0 : !ct
    return %1 : !ct
  }

  func.func @too_few_bits(%x: !ct) -> !ct {
    // expected-error @+1 {{level 0 of the plan could overflow}}
    %0 = ckks.rescale %x : !ct
    %1 = ckks.mul %0, %0 : !ct
    return %1 : !ct
  }

  func.func @overflow_by_hand(%x: !full) -> !full {
    // expected-error @+1 {{this value could overflow: it needs 60 bits}}
    %0 = ckks.add %x, %x : !full
    return %0 : !full
  }

  // expected-error @+1 {{this value needs a level of the plan}}
  func.func @half_managed(%x: !full, %y: !ct) -> !full {
    return %x : !full
  }

  func.func @managed_zero(%x: !ct) -> !full {
    // expected-error @+1 {{has a level, but the function's arguments do not}}
    %0 = ckks.zero : !full
    return %0 : !full
  }
}
