"""The client encrypts secret indices as one-hot vectors, where that pays."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import weft

torch.manual_seed(0)
WORDS = 40
TABLE, OTHER = torch.randn(WORDS, 4), torch.randn(WORDS + 7, 4)
SQUARE = torch.randn(WORDS, WORDS)
BUCKETS = torch.randperm(WORDS) % 9
TOKENS = torch.randint(0, WORDS, (32, 6))
TOKENS[0] = torch.tensor([0, WORDS - 1, 1, 7, 7, WORDS - 2])

LINEAR = {
    "embedding": lambda x: F.embedding(x, TABLE),
    "indexing": lambda x: TABLE[x],
    "two tables": lambda x: F.embedding(x, TABLE) + F.embedding(x, OTHER),
    "slices": lambda x: TABLE[x[:, 1::2]] - OTHER[x[:, 0]][:, None],
    "transposed": lambda x: TABLE[x.reshape(-1, 2, 3).transpose(1, 2)],
    "offset": lambda x: OTHER[x + 7],
    "quotient": lambda x: TABLE[x // 3],
    "buckets": lambda x: TABLE[BUCKETS[x]],
    "integer table": lambda x: BUCKETS[x],
    "truth table": lambda x: (BUCKETS > 3)[x],
    "one_hot": lambda x: F.one_hot(x, WORDS).sum(1),
    "other positions": lambda x: x[..., None] == torch.arange(-3, 50, 2),
    "fractions": lambda x: x[..., None] != torch.arange(0, 10, 0.5),
    "also a number": lambda x: TABLE[x] + x[..., None] / WORDS,
}
DEEPER = {
    "two indices": lambda x: SQUARE[x[:, :3], x[:, 3:]],
    "padding": lambda x: TABLE[x] * (x != 0)[..., None],
    "also compared": lambda x: TABLE[x] * (x >= 7)[..., None],
    "activation": lambda x: torch.tanh(TABLE[x].mean(1)),
}


def check(function, tokens=TOKENS, **options):
    model = weft.compile(function, tokens, **options)
    wanted = function(tokens[:2]).detach().numpy().astype(float)
    for run in model.simulate, model.run:
        np.testing.assert_allclose(run(tokens[:2]), wanted, atol=1e-3)
    return model


@pytest.mark.parametrize("name", LINEAR)
def test_a_selection_takes_no_comparison(name):
    model = check(LINEAR[name], ranges=[(0, WORDS - 1)])
    # Comparisons of 40 values would need a larger ring.
    assert model.report.log_n <= 13


@pytest.mark.parametrize("name", DEEPER)
def test_selections_mix_with_other_work(name):
    assert check(DEEPER[name], ranges=[(0, WORDS - 1)]).report.bootstraps == 0


def test_a_negative_index_counts_from_the_end():
    check(lambda x: TABLE[x], TOKENS * 2 - WORDS, ranges=[(-WORDS, WORDS - 1)])


def test_a_batch_takes_every_word_and_no_other_number():
    model = check(lambda x: F.embedding(x, TABLE), TOKENS % 5, batch=4)
    np.testing.assert_allclose(model.run(TOKENS[:7]), TABLE[TOKENS[:7]], atol=1e-3)
    for run in model.simulate, model.run:
        with pytest.raises(weft.Error, match=r"40, outside the range \[0, 39\]"):
            run(TOKENS[:1] + 1)
        with pytest.raises(weft.Error, match="not a multiple of the resolution 1"):
            run(TOKENS[:1] / 2)


@pytest.mark.parametrize("packing", ["elements", "layers"])
def test_a_large_vocabulary(packing):
    tokens = torch.randint(0, 5000, (32, 16))
    tokens[0, :2] = torch.tensor([0, 4999])
    model = check(torch.nn.Embedding(5000, 8).eval(), tokens, packing=packing)
    assert model.report.bootstraps == 0
