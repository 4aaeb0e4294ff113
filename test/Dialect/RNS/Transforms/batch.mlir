// RUN: he-opt %s --rns-batch | FileCheck %s

!eval = !rns.poly<[0:2], eval>
module attributes {rns.ring = #rns.ring<log_n = 10, word = 32, security = 0,
    primes = [1073692673, 1073668097, 1073651713, 1073643521, 1073569793, 1073479681]>} {
  // CHECK-LABEL: func @sum_of_products
  // CHECK-NEXT: %[[DOT:.*]] = rns.dot (%arg0, %arg1), (%arg1, %arg2) :
  // CHECK-NEXT: rns.add %arg2, %[[DOT]]
  // CHECK-NEXT: return
  func.func @sum_of_products(%a: !eval, %b: !eval, %c: !eval) -> !eval {
    %0 = rns.mul %a, %b : !eval
    %1 = rns.add %0, %c : !eval
    %2 = rns.mul %b, %c : !eval
    %3 = rns.add %1, %2 : !eval
    return %3 : !eval
  }

  // CHECK-LABEL: func @shared_factors
  // CHECK-NEXT: %[[DOT:.*]]:2 = rns.dot (%arg0, %arg2, %arg3), (%arg1, %arg3, %arg2) :
  // CHECK-NEXT: return %[[DOT]]#0, %[[DOT]]#1
  func.func @shared_factors(%a: !eval, %b: !eval, %x: !eval, %y: !eval) -> (!eval, !eval) {
    %0 = rns.mul %a, %x : !eval
    %1 = rns.mul %a, %y : !eval
    %2 = rns.mul %b, %y : !eval
    %3 = rns.mul %b, %x : !eval
    %4 = rns.add %0, %2 : !eval
    %5 = rns.add %1, %3 : !eval
    return %4, %5 : !eval, !eval
  }

  // CHECK-LABEL: func @plaintext_first
  // CHECK-NEXT: %[[PLAIN:.*]] = rns.encode
  // CHECK-NEXT: rns.dot (%[[PLAIN]], %arg0), (%[[PLAIN]], %arg1) :
  func.func @plaintext_first(%x: !eval, %y: !eval, %w: tensor<4xf64>) -> !eval {
    %plain = rns.encode %w scale<"1"> : tensor<4xf64> -> !eval
    %0 = rns.mul %x, %plain : !eval
    %1 = rns.mul %plain, %y : !eval
    %2 = rns.add %0, %1 : !eval
    return %2 : !eval
  }

  // CHECK-LABEL: func @product_with_another_user
  // CHECK-NOT: rns.dot
  func.func @product_with_another_user(%a: !eval, %b: !eval) -> (!eval, !eval) {
    %0 = rns.mul %a, %b : !eval
    %1 = rns.mul %b, %b : !eval
    %2 = rns.add %0, %1 : !eval
    return %0, %2 : !eval, !eval
  }
}
