// RUN: %verify %s

// expected-error @+1 {{each step of the formula takes four numbers}}
#p = #ckks.publics<(<position = 0, shape = [2], range = [0.0, 1.0]>), steps = [1, 0], constants = [0.0]>

// -----

// expected-error @+1 {{step 0 must be the constant 0}}
#p = #ckks.publics<(<position = 0, shape = [2], range = [0.0, 1.0]>), steps = [0, 0, 0, 0], constants = [0.0]>

// -----

// expected-error @+1 {{each step must be an input, a constant, or a known function of earlier steps}}
#p = #ckks.publics<(<position = 0, shape = [2], range = [0.0, 1.0]>), steps = [1, 0, 0, 0, 0, 2, 0, 0], constants = [0.0]>

// -----

// expected-error @+1 {{each step must be an input, a constant, or a known function of earlier steps}}
#p = #ckks.publics<(<position = 0, shape = [2], range = [0.0, 1.0]>), steps = [1, 0, 0, 0, 2, 1, 0, 0], constants = [0.0]>

// -----

// expected-error @+1 {{the arguments' positions must ascend}}
#p = #ckks.publics<(<position = 1, shape = [], range = [0, 1]>, <position = 1, shape = [], range = [0, 1]>), steps = [1, 0, 0, 0], constants = [0.0]>

// -----

func.func @f() attributes {ckks.publics = #ckks.publics<(<position = 0, shape = [], range = [0.0, 1.0]>), steps = [1, 0, 0, 0], constants = [0.0]>} {
  // expected-error @+1 {{needs steps of its function's 'ckks.publics'}}
  %w = ckks.public [0, 1] : tensor<2xf64>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs a step for each element}}
  %w = ckks.public [0] : tensor<2xf64>
  return
}

// -----

func.func @f() attributes {ckks.publics = #ckks.publics<(<position = 0, shape = [], range = [0.0, 1.0]>), steps = [1, 0, 0, 0, 0, 0, 0, 0], constants = [0.0]>} {
  // expected-error @+1 {{needs tiles that do not overlap}}
  %w = ckks.public tiles <4, strides [1], starts [0, 1], counts [2, 2], values [1.0, 1.0]> : tensor<4xf64>
  return
}

// -----

func.func @f() attributes {ckks.publics = #ckks.publics<(<position = 0, shape = [], range = [0.0, 1.0]>), steps = [1, 0, 0, 0, 0, 0, 0, 0], constants = [0.0]>} {
  // expected-error @+1 {{needs steps of its function's 'ckks.publics'}}
  %w = ckks.public tiles <4, strides [1], starts [0], counts [2], values [0.5]> : tensor<4xf64>
  return
}
