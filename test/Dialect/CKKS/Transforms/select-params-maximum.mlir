// A program that needs wide scales and many bootstraps finds a plan at the defaults.
// RUN: he-opt %s --he-report=target=cuda | FileCheck %s

// CHECK: precision   16 bits
// CHECK: bootstraps  {{[0-9]+}} in the slim order
func.func @maximum(%x: tensor<100xf64> {secret.secret, he.range = [0.0, 1.0]}) -> tensor<f64> {
  %lowest = arith.constant dense<0xFFF0000000000000> : tensor<f64>
  %y = linalg.reduce { arith.maximumf } ins(%x : tensor<100xf64>) outs(%lowest : tensor<f64>) dimensions = [0]
  return %y : tensor<f64>
}
