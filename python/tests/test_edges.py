"""Operators at ties, at the ends of their ranges, and on bad indices."""

import numpy as np
import pytest
import torch
import weft

random = np.random.default_rng(0)
DIGITS = random.integers(0, 4, (200, 5))
SIGNS = torch.tensor([[0, 1, -1, 2, -2.0]])
REALS = random.uniform(-2, 2, (200, 5))


@pytest.mark.parametrize(
    ("function", "samples"),
    [
        (lambda x: x == x.amax(1, keepdim=True), DIGITS),
        (lambda x: x[:, 1:] // (x[:, :1] + 1), DIGITS),
        (lambda x: (x[:, 1:] - 2) % (x[:, :1] + 1), DIGITS),
        (lambda x: x.masked_fill(SIGNS < 0, 7).masked_fill(SIGNS == 0, 9), DIGITS),
        (lambda x: (x > 1) > (x.flip(1) > 2), DIGITS),
        (lambda x: (x[:, :, None] > x[:, None, :]).sum(-1), REALS),
        (lambda x: x == torch.maximum(x, x.flip(1) + 0.5), REALS),
        (lambda x: x >= x.topk(2).values[:, -1:], REALS),
    ],
)
def test_comparisons_and_quotients_are_exact(function, samples):
    model = weft.compile(function, samples[:190], precision=8)
    rows = samples[190:]
    np.testing.assert_array_equal(model.simulate(rows), function(torch.tensor(rows)))


def test_a_quotient_with_a_tiny_constant_is_no_softmax():
    def share(x):
        return x.exp() / (x.exp().sum(1, keepdim=True) + 1e-12)

    model = weft.compile(share, REALS - 29, precision=8)
    x = torch.full((1, 5), -29.0, dtype=torch.float64)
    np.testing.assert_allclose(model.simulate(x), share(x), rtol=0, atol=2**-8)


def test_attention_takes_a_secret_mask_beside_a_causal_one():
    def attend(x, keep):
        keep = keep[:, None] & torch.ones(3, 3, dtype=torch.bool).tril()
        return torch.nn.functional.scaled_dot_product_attention(x, x, x, keep)

    x = torch.tensor(random.uniform(-1, 1, (200, 3, 4)))
    keep = torch.tensor(random.random((200, 3)) < 0.5)
    keep[:, 0] = True
    model = weft.compile(attend, (x[:190], keep[:190]), precision=8)
    got, wanted = model.simulate(x[190:], keep[190:]), attend(x[190:], keep[190:])
    np.testing.assert_allclose(got, wanted, rtol=0, atol=2**-8)


def test_a_row_that_a_known_mask_hides_keeps_its_maximum():
    def weigh(x):
        hidden = torch.tensor([[False], [True]])
        return 2 * x.reshape(-1, 2, 2).masked_fill(hidden, -1e9).softmax(-1)

    x = torch.tensor(REALS[:, :4])
    got = weft.compile(weigh, x[:190], precision=8).simulate(x[190:])
    np.testing.assert_allclose(got, weigh(x[190:]), rtol=0, atol=2**-7)


def test_a_threshold_at_the_end_of_a_range_is_not_folded():
    source = """
    func.func @f(%x: f32 {secret.secret, he.range = [0.0, 50.0], he.resolution = 1.0})
        -> i1 {
      %hundredth = arith.constant 0.01 : f32
      %half = arith.constant 0.5 : f32
      %share = arith.mulf %x, %hundredth : f32
      %y = arith.cmpf oge, %share, %half : f32
      return %y : i1
    }"""
    model = weft.compile(source)
    assert (model.simulate(49), model.simulate(50)) == (0, 1)


def test_a_threshold_of_integers_rounds_as_float32_does():
    model = weft.compile(lambda x: x * 0.1 > 1, 3 * DIGITS + 10, ranges=(10, 20))
    assert model.simulate([[10, 11, 20, 10, 12]]).tolist() == [[0, 1, 1, 0, 1]]


def test_a_scatter_refuses_an_index_that_is_out_of_bounds():
    def count(x):
        return torch.zeros_like(x[:, :4]).scatter_add(1, x, torch.ones_like(x))

    model = weft.compile(count, DIGITS, ranges=(-1, 4))
    assert model.simulate([[0, 3, 3, 1, 3]]).tolist() == [[1, 1, 0, 3]]
    for bad in -1, 4:
        with pytest.raises(weft.Error, match="range"):
            model.simulate([[0, 3, bad, 1, 3]])
