// RUN: he-opt %s --convert-ckks-to-rns | FileCheck %s

!ct = !ckks.ct<4, level = 1, scale = "0x1p30">
!wide = !ckks.ct<4, level = 1, scale = "0x1p50">
!product = !ckks.ct<4, level = 1, scale = "0x1p60", degree = 2>

module attributes {ckks.plan = #ckks.plan<
    log_n = 12, word = 32, security = 0, primes = [1073692673, 1073668097, 1073651713],
    levels = [[0:2], [0:3]], value_bits = 30, plain_bits = 24, precision = 12>} {
  // CHECK-LABEL: func @carried
  // CHECK: %[[LOOP:.*]]:5 = scf.for %[[I:.*]] = %c0 to %c5 step %c1
  // CHECK-SAME: %[[X0:arg[0-9]+]] = %arg0, %[[X1:arg[0-9]+]] = %arg1)
  // CHECK: %[[P0:.*]] = rns.pick %[[I]] from %arg0, %arg2
  // CHECK: %[[P1:.*]] = rns.pick %[[I]] from %arg1, %arg3
  // CHECK: %[[Y0:.*]] = rns.add %[[X0]], %[[P0]]
  // CHECK: %[[Y1:.*]] = rns.add %[[X1]], %[[P1]]
  // CHECK: scf.yield %{{.*}}, %{{.*}}, %{{.*}}, %[[Y0]], %[[Y1]]
  // CHECK: return %[[LOOP]]#3, %[[LOOP]]#4
  func.func @carried(%x: !ct, %y: !ct) -> !ct {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %square = ckks.mul %x, %x : !ct -> !product
    %r:2 = scf.for %i = %c0 to %c5 step %c1 iter_args(%a = %square, %b = %x) -> (!product, !ct) {
      %p = ckks.pick %i from %x, %y : !ct
      %0 = ckks.negate %a : !product
      %1 = ckks.add %b, %p : !ct
      scf.yield %0, %1 : !product, !ct
    }
    return %r#1 : !ct
  }

  // Each choice is encoded once for each scale, and before the loop.
  // CHECK-LABEL: func @plaintexts
  // CHECK: %[[A:.*]] = rns.encode %[[VECTOR:.*]] scale<"0x1p20"> : tensor<4xf64>
  // CHECK: %[[B:.*]] = rns.encode %[[SPLAT:.*]] scale<"0x1p20"> : tensor<1xf64>
  // CHECK-NEXT: %[[C:.*]] = rns.encode %[[VECTOR]] scale<"0x1p50">
  // CHECK-NEXT: %[[D:.*]] = rns.encode %[[SPLAT]] scale<"0x1p50">
  // CHECK-NEXT: scf.for %[[I:arg[0-9]+]] =
  // CHECK-DAG: rns.pick %[[I]] from %[[A]], %[[B]], %[[A]]
  // CHECK-DAG: rns.pick %[[I]] from %[[C]], %[[D]], %[[C]]
  // CHECK-NOT: rns.encode
  func.func @plaintexts(%x: !ct, %y: !wide) -> !wide {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %vector = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf64>
    %splat = arith.constant dense<0.5> : tensor<4xf64>
    %r = scf.for %i = %c0 to %c5 step %c1 iter_args(%a = %y) -> !wide {
      %p = ckks.pick %i from %vector, %splat, %vector : tensor<4xf64>
      %0 = ckks.mul_plain %x, %p : !ct, tensor<4xf64> -> !wide
      %1 = ckks.add_plain %a, %p : !wide, tensor<4xf64>
      %2 = ckks.add %0, %1 : !wide
      scf.yield %2 : !wide
    }
    %3 = ckks.sub_plain %r, %vector : !wide, tensor<4xf64>
    return %3 : !wide
  }

  // CHECK-LABEL: func @nested
  // CHECK: %[[A:.*]] = rns.encode
  // CHECK: %[[B:.*]] = rns.encode
  // CHECK: scf.for %[[I:arg[0-9]+]] =
  // CHECK: %[[OUTER:.*]] = rns.pick %[[I]] from %[[A]], %[[B]]
  // CHECK: scf.for %[[J:arg[0-9]+]] =
  // CHECK: rns.pick %[[J]] from %[[OUTER]], %[[B]]
  func.func @nested(%x: !ct) -> !ct {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %u = arith.constant dense<1.0> : tensor<4xf64>
    %v = arith.constant dense<2.0> : tensor<4xf64>
    %r = scf.for %i = %c0 to %c5 step %c1 iter_args(%a = %x) -> !ct {
      %p = ckks.pick %i from %u, %v : tensor<4xf64>
      %s = scf.for %j = %c0 to %c5 step %c1 iter_args(%b = %a) -> !ct {
        %q = ckks.pick %j from %p, %v : tensor<4xf64>
        %0 = ckks.add_plain %b, %q : !ct, tensor<4xf64>
        scf.yield %0 : !ct
      }
      scf.yield %s : !ct
    }
    return %r : !ct
  }

  // CHECK-LABEL: func @constant_counter
  // CHECK-NEXT: return %arg2, %arg3
  func.func @constant_counter(%x: !ct, %y: !ct) -> !ct {
    %c3 = arith.constant 3 : index
    %0 = ckks.pick %c3 from %x, %y : !ct
    return %0 : !ct
  }
}
