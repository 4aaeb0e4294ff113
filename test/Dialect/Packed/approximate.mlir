// RUN: split-file %s %t
// RUN: %python -c "import numpy; numpy.save('%t/x.npy', numpy.random.default_rng(0).uniform(-1, 1, (200, 2)))"
// DEFINE: %{layers} = --he-prepare=calibrate=%t/x.npy --convert-linalg-to-packed --packed-calibrate --packed-approximate=agreement=0.95
// RUN: he-opt %t/two-maps.mlir %{layers} | FileCheck %s
// RUN: he-opt %t/jump.mlir %{layers} | FileCheck %s --check-prefix=JUMP --implicit-check-not=series --implicit-check-not=ckks.agreement

// The scores hardly depend on the ReLU, so it gets degree 3 at most. The sine
// needs more, on a symmetric range where it has no even terms.
// CHECK: ckks.agreement = {errors = array<f64: {{[0-9.e-]*}}>, expected = 0.9{{[5-9]}}
// CHECK-DAG: "max(x, 0)" {series = array<f64: {{([^,]*, ){3,5}[^,]*}}>}
// CHECK-DAG: "sin(x)" {series = array<f64: -[[END:[0-9.]*]], [[END]], 0.000000e+00, {{[^,]*}}, 0.000000e+00, {{[^,]*}}, 0.000000e+00,

// JUMP: packed.map

//--- two-maps.mlir
func.func @f(%x: tensor<2xf64> {secret.secret}) -> tensor<2xf64> {
  %w = arith.constant dense<[[2.0, 1.0], [-1.0, 3.0]]> : tensor<2x2xf64>
  %zero = arith.constant dense<0.0> : tensor<2xf64>
  %tiny = arith.constant dense<1.0e-6> : tensor<2xf64>
  %y = linalg.matvec ins(%w, %x : tensor<2x2xf64>, tensor<2xf64>) outs(%zero : tensor<2xf64>) -> tensor<2xf64>
  %sine = math.sin %y : tensor<2xf64>
  %relu = arith.maximumf %x, %zero : tensor<2xf64>
  %z = linalg.matvec ins(%w, %relu : tensor<2x2xf64>, tensor<2xf64>) outs(%zero : tensor<2xf64>) -> tensor<2xf64>
  %little = arith.mulf %z, %tiny : tensor<2xf64>
  %scores = arith.addf %sine, %little : tensor<2xf64>
  return %scores : tensor<2xf64>
}

//--- jump.mlir
func.func @f(%x: tensor<2xf64> {secret.secret}) -> tensor<2xf64> {
  %scores = math.floor %x : tensor<2xf64>
  return %scores : tensor<2xf64>
}
