// RUN: %verify %s

!eval = !rns.poly<[0:2], eval>
!coeff = !rns.poly<[0:2], coeff>
!low = !rns.poly<[0:1], eval>
module attributes {rns.ring = #rns.ring<log_n = 10, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713, 1073643521, 1073569793, 1073479681]>} {
  func.func @argument(%x: !eval) {
    // expected-error @+1 {{needs a block argument like each operand}}
    %y = rns.kernel(%x : !eval) -> !eval {
    ^bb0(%a: !low):
      rns.yield %a : !low
    }
    return
  }

  func.func @result(%x: !eval) {
    // expected-error @+1 {{must yield its results, one or more}}
    %y = rns.kernel(%x : !eval) -> !eval {
    ^bb0(%a: !eval):
      %0 = rns.intt %a : !eval -> !coeff
      rns.yield %0 : !coeff
    }
    return
  }

  func.func @copy(%x: !eval) {
    // expected-error @+1 {{cannot yield an argument}}
    %y = rns.kernel(%x : !eval) -> !eval {
    ^bb0(%a: !eval):
      rns.yield %a : !eval
    }
    return
  }

  func.func @offsets(%x: !eval) {
    // expected-error @+1 {{needs an offset for each result}}
    %y = rns.kernel(%x : !eval) -> !eval attributes {offsets = array<i32: 0, 2>} {
    ^bb0(%a: !eval):
      %0 = rns.neg %a : !eval
      rns.yield %0 : !eval
    }
    return
  }

  func.func @resident(%x: !eval) {
    // expected-error @+1 {{can hold only point-wise operations and the lower stratum}}
    %y = rns.kernel(%x : !eval) -> !eval {
    ^bb0(%a: !eval):
      %0 = rns.zero : !eval
      rns.yield %0 : !eval
    }
    return
  }

  func.func @two_transforms(%x: !eval) {
    // expected-error @+1 {{can hold only one transform}}
    %y = rns.kernel(%x : !eval) -> !eval {
    ^bb0(%a: !eval):
      %0 = rns.intt %a : !eval -> !coeff
      %1 = rns.ntt %0 : !coeff -> !eval
      rns.yield %1 : !eval
    }
    return
  }

  func.func @inner_dot(%x: !eval) {
    // expected-error @+1 {{can convert and accumulate only its arguments}}
    %y = rns.kernel(%x : !eval) -> !eval {
    ^bb0(%a: !eval):
      %0 = rns.neg %a : !eval
      %1 = rns.dot (%0, %a) : !eval
      rns.yield %1 : !eval
    }
    return
  }

  func.func @inner_permutation(%x: !eval) {
    // expected-error @+1 {{can permute only as it loads or stores}}
    %y = rns.kernel(%x : !eval) -> !eval {
    ^bb0(%a: !eval):
      %0 = rns.neg %a : !eval
      %1 = rns.automorphism %0 galois 5 : !eval
      %2 = rns.neg %1 : !eval
      rns.yield %2 : !eval
    }
    return
  }

  func.func @across_transform(%x: !eval) {
    // expected-error @+1 {{cannot use a value on both sides of its transform}}
    %y = rns.kernel(%x : !eval) -> !eval {
    ^bb0(%a: !eval):
      %0 = rns.neg %a : !eval
      %1 = rns.intt %0 : !eval -> !coeff
      %2 = rns.mul %0, %0 : !eval
      rns.yield %2 : !eval
    }
    return
  }

  func.func @two_bases(%x: !eval, %y: !low) {
    // expected-error @+1 {{must compute over one explicit basis}}
    %z:2 = rns.kernel(%x, %y : !eval, !low) -> !eval, !low {
    ^bb0(%a: !eval, %b: !low):
      %0 = rns.neg %a : !eval
      %1 = rns.neg %b : !low
      rns.yield %0, %1 : !eval, !low
    }
    return
  }
}
