// RUN: %check-run %s | FileCheck %s
// INPUT x: 50 + 50 * x
// RESULT: x**2
// CHECK: :[[#@LINE+1]]:{{.*}} warning: this argument has no he.range; taking [0{{.*}}, {{1.280*e\+02|128}}] from
func.func @main(%x: tensor<64xf64> {secret.secret}) -> tensor<64xf64> {
  %y = arith.mulf %x, %x : tensor<64xf64>
  return %y : tensor<64xf64>
}
