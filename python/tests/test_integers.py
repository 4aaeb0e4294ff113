"""Integers and truth values are exact, or refused."""

import numpy as np
import pytest
import weft

PAIRS = np.array([(a, b) for a in range(-7, 8) for b in (1, 2, 3, 5)]).T


def binary(body, result="i32", low=-7):
    return f"""
    !T = tensor<{PAIRS.shape[1]}xi32>
    !R = tensor<{PAIRS.shape[1]}x{result}>
    func.func @f(%a: !T {{secret.secret, he.range = [{low}.0, 7.0]}},
                 %b: !T {{secret.secret, he.range = [1.0, 5.0]}}) -> !R {{
      %three = arith.constant dense<3> : !T
      {body}
      return %r : !R
    }}"""


@pytest.mark.parametrize(
    ("operation", "clear"),
    [
        ("arith.addi %a, %b", lambda a, b: a + b),
        ("arith.subi %a, %b", lambda a, b: a - b),
        ("arith.muli %a, %b", lambda a, b: a * b),
        ("arith.maxsi %a, %b", np.maximum),
        ("arith.minsi %a, %b", np.minimum),
        ("math.absi %a", lambda a, _: abs(a)),
        ("arith.divsi %a, %three", lambda a, _: np.trunc(a / 3)),
        ("arith.floordivsi %a, %three", lambda a, _: a // 3),
        ("arith.ceildivsi %a, %three", lambda a, _: -(-a // 3)),
        ("arith.remsi %a, %three", lambda a, _: np.fmod(a, 3)),
    ],
)
def test_arithmetic_is_exact(operation, clear):
    result = weft.compile(binary(f"%r = {operation} : !T")).simulate(*PAIRS)
    assert result.dtype == np.int64
    np.testing.assert_array_equal(result, clear(*PAIRS))


@pytest.mark.parametrize(
    ("predicate", "clear"),
    [("eq", np.equal), ("sle", np.less_equal), ("sgt", np.greater)],
)
def test_comparisons_are_exact_at_a_tie(predicate, clear):
    model = weft.compile(binary(f"%r = arith.cmpi {predicate}, %a, %b : !T", "i1"))
    np.testing.assert_array_equal(model.simulate(*PAIRS), clear(*PAIRS))


def test_an_encrypted_product_is_exact_and_takes_only_whole_numbers():
    model = weft.compile(binary("%r = arith.muli %a, %b : !T"))
    np.testing.assert_array_equal(model.run(*PAIRS), PAIRS[0] * PAIRS[1])
    with pytest.raises(weft.Error, match="multiple of"):
        model.run(PAIRS[0] / 2, PAIRS[1])


def test_a_secret_truth_value_selects():
    model = weft.compile("""
    func.func @f(%keep: tensor<4xi1> {secret.secret},
                 %x: tensor<4xf64> {secret.secret, he.range = [-2.0, 2.0]})
        -> tensor<4xf64> {
      %ones = arith.constant dense<1.0> : tensor<4xf64>
      %r = arith.select %keep, %x, %ones : tensor<4xi1>, tensor<4xf64>
      return %r : tensor<4xf64>
    }""")
    keep, x = np.array([True, False, False, True]), np.array([-2, 0.5, 2, 0.25])
    np.testing.assert_allclose(model.run(keep, x), np.where(keep, x, 1), atol=1e-3)


@pytest.mark.parametrize("mark", ["secret.secret, ", ""])
def test_an_index_reads_a_table(mark):
    model = weft.compile(f"""
    func.func @f(%x: f64 {{secret.secret, he.range = [0.0, 1.0]}},
                 %i: index {{{mark}he.range = [0.0, 3.0]}}) -> f64 {{
      %table = arith.constant dense<[0.5, -1.0, 2.0, 1.25]> : tensor<4xf64>
      %entry = tensor.extract %table[%i] : tensor<4xf64>
      %r = arith.addf %entry, %x : f64
      return %r : f64
    }}""")
    results = [model.simulate(0.25, index) for index in range(4)]
    np.testing.assert_allclose(results, [0.75, -0.75, 2.25, 1.5], atol=1e-3)


def test_an_argmax_takes_the_first_of_equals():
    model = weft.compile("""
    func.func @f(%x: tensor<3x4xf64>
        {secret.secret, he.range = [0.0, 3.0], he.resolution = 1.0})
        -> tensor<3xi64> {
      %least = arith.constant dense<0xFFF0000000000000> : tensor<3xf64>
      %first = arith.constant dense<0> : tensor<3xi64>
      %r:2 = linalg.generic {
          indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>,
                           affine_map<(i, j) -> (i)>],
          iterator_types = ["parallel", "reduction"]}
          ins(%x : tensor<3x4xf64>)
          outs(%least, %first : tensor<3xf64>, tensor<3xi64>) {
      ^bb0(%in: f64, %best: f64, %at: i64):
        %j = linalg.index 1 : index
        %here = arith.index_cast %j : index to i64
        %most = arith.maximumf %in, %best : f64
        %wins = arith.cmpf ogt, %in, %best : f64
        %index = arith.select %wins, %here, %at : i64
        linalg.yield %most, %index : f64, i64
      } -> (tensor<3xf64>, tensor<3xi64>)
      return %r#1 : tensor<3xi64>
    }""")
    x = np.array([[0, 3, 3, 1], [2, 2, 2, 2], [0, 1, 1, 2]])
    np.testing.assert_array_equal(model.simulate(x), [1, 0, 3])


def test_an_encrypted_division_is_exact():
    model = weft.compile(binary("%r = arith.floordivsi %a, %three : !T"), precision=10)
    np.testing.assert_array_equal(model.run(*PAIRS), PAIRS[0] // 3)


def test_bytes_stay_bytes_and_are_refused_where_they_could_wrap():
    pixels = np.random.default_rng(0).integers(0, 256, (100, 4), dtype=np.uint8)
    inverted = weft.compile(lambda x: 255 - x, pixels).simulate(pixels[:5])
    np.testing.assert_array_equal(inverted, 255 - pixels[:5])
    for wraps in (lambda x: x - 1, lambda x: (x + 100).float()):
        with pytest.raises(weft.Error, match="wrap around"):
            weft.compile(wraps, pixels)
