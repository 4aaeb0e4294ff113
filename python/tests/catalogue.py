"""PyTorch's common modules and functions, each with the inputs to try it on.

test_operators.py compares each with PyTorch. operator_page.py lists them in the docs.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import nn


@dataclass(frozen=True)
class Input:
    """An argument that is uniform in [low, high]. Its shape is that of one row."""

    shape: tuple[int, ...]
    low: float = -2
    high: float = 2
    dtype: torch.dtype = torch.float32
    is_public: bool = False


def reals(*shape):
    return Input(shape)


def positives(*shape):
    return Input(shape, 0.5, 4)


def fractions(*shape):
    return Input(shape, 0.1, 0.9)


def integers(*shape, below=8):
    return Input(shape, 0, below - 1, torch.int64)


def truths(*shape, is_public=False):
    return Input(shape, 0, 1, torch.bool, is_public)


class Entry:
    """A model that must work or, if it has a `way_out`, be refused with that advice."""

    def __init__(self, name, model, *inputs, way_out=None):
        self.name = name
        self.model = model.eval() if isinstance(model, nn.Module) else model
        self.inputs = inputs or (reals(8),)
        self.way_out = way_out


def layer(module, *inputs):
    """The entry of a module, under the name of its class."""
    return Entry(f"nn.{type(module).__name__}", module, *inputs)


def self_attention(module):
    module.eval()
    return lambda x: module(x, x, x)[0]


def mask_scores(x, hidden, value=-torch.inf):
    """Hides some scores but never the first, so that a softmax has one to keep."""
    return x.masked_fill(hidden & (torch.arange(8) > 0), value)


torch.manual_seed(0)
WEIGHTS = torch.randn(8, 3)
MASK = torch.tensor([False, True, False, False, True, False, True, False])
BAND = torch.ones(4, 4, dtype=torch.bool).triu(-1).tril(1)
INDICES = torch.tensor([2, 0, 1, 2, 3, 0, 2, 1])
VECTOR, MATRIX, IMAGE = reals(8), reals(4, 4), reals(2, 4, 4)
SEQUENCE = Input((4, 4), -1, 1)
HEADS = [Input((1, 4, 4), -1, 1)] * 3

ACTIVATIONS = [
    layer(nn.ReLU()),
    layer(nn.ReLU6(), Input((8,), -8, 8)),
    layer(nn.LeakyReLU()),
    layer(nn.PReLU()),
    layer(nn.ELU()),
    layer(nn.SELU()),
    layer(nn.GELU()),
    Entry("nn.GELU, with tanh", nn.GELU("tanh")),
    layer(nn.SiLU()),
    layer(nn.Mish()),
    layer(nn.Tanh()),
    Entry("sigmoid", lambda x: x.sigmoid() @ WEIGHTS),
    layer(nn.LogSigmoid()),
    layer(nn.Softplus()),
    layer(nn.Softsign()),
    layer(nn.Softshrink()),
    layer(nn.Hardtanh()),
    layer(nn.Hardsigmoid(), Input((8,), -4, 4)),
    layer(nn.Hardswish(), Input((8,), -4, 4)),
    layer(nn.GLU()),
]

ELEMENTWISE = [
    Entry("add, sub, mul", lambda x, y: (x + y) * (x - 1), VECTOR, VECTOR),
    Entry("div", torch.div, VECTOR, positives(8)),
    Entry("pow", lambda x: x**3),
    Entry("pow, of a fraction", lambda x: x**1.5, positives(8)),
    Entry("sqrt", torch.sqrt, positives(8)),
    Entry("rsqrt", torch.rsqrt, positives(8)),
    Entry("exp", torch.exp),
    Entry("log", torch.log, positives(8)),
    Entry("log1p", torch.log1p, positives(8)),
    Entry("sin, cos", lambda x: x.sin() + x.cos()),
    Entry("atan", torch.atan),
    Entry("erf", torch.erf),
    Entry("logit", torch.logit, fractions(8)),
    Entry("abs", torch.abs),
    Entry("sign", torch.sign),
    Entry("floor", torch.floor),
    Entry("round", torch.round),
    Entry("lerp", lambda x, y: x.lerp(y, 0.25), VECTOR, VECTOR),
    Entry("logaddexp", torch.logaddexp, VECTOR, VECTOR),
]

LAYERS = [
    layer(nn.Linear(8, 3)),
    layer(nn.Bilinear(8, 8, 2), VECTOR, VECTOR),
    Entry("matmul", torch.matmul, MATRIX, MATRIX),
    Entry("einsum", lambda x, y: torch.einsum("bij,bkj->bik", x, y), MATRIX, MATRIX),
    layer(nn.Conv1d(2, 3, 3), reals(2, 8)),
    layer(nn.Conv2d(2, 3, 3, padding=1), IMAGE),
    Entry("nn.Conv2d, depthwise", nn.Conv2d(2, 2, 3, groups=2), IMAGE),
    layer(nn.Conv3d(1, 2, 2), reals(1, 3, 3, 3)),
    layer(nn.ConvTranspose2d(2, 1, 2, stride=2), IMAGE),
    layer(nn.AvgPool2d(2), IMAGE),
    layer(nn.AdaptiveAvgPool2d(1), IMAGE),
    layer(nn.MaxPool1d(2), reals(2, 8)),
    layer(nn.MaxPool2d(2), IMAGE),
    Entry("nn.MaxPool2d, 3x3 and padded", nn.MaxPool2d(3, 2, 1), IMAGE),
    layer(nn.AdaptiveMaxPool2d(1), IMAGE),
    layer(nn.RNN(4, 3, batch_first=True), reals(3, 4)),
    layer(nn.GRU(4, 3, batch_first=True), reals(3, 4)),
    layer(nn.LSTM(4, 3, batch_first=True), reals(3, 4)),
]

NORMS = [
    layer(nn.BatchNorm2d(2), IMAGE),
    layer(nn.LayerNorm(8)),
    layer(nn.GroupNorm(2, 4), MATRIX),
    layer(nn.InstanceNorm2d(2), IMAGE),
    layer(nn.RMSNorm(8)),
    Entry("F.normalize", F.normalize),
    Entry("F.cosine_similarity", F.cosine_similarity, VECTOR, VECTOR),
    Entry("F.pairwise_distance", F.pairwise_distance, VECTOR, VECTOR),
    Entry("cdist", torch.cdist, reals(2, 8), reals(3, 8)),
]

REDUCTIONS = [
    Entry("sum", lambda x: x.sum(1)),
    Entry("mean", lambda x: x.mean(1)),
    Entry("var", lambda x: x.var(1)),
    Entry("std", lambda x: x.std(1)),
    Entry("prod", lambda x: x.prod(1), Input((8,), 0.5, 1.5)),
    Entry("norm", lambda x: x.norm(dim=1)),
    Entry("norm, with p=1", lambda x: x.norm(1, dim=1)),
    Entry("amax", lambda x: x.amax(1)),
    Entry("amin", lambda x: x.amin(1)),
    Entry("max", lambda x: x.max(1)),
    Entry("min", lambda x: x.min(1)),
    Entry("div, by a minimum", lambda x: x / x.amin(1, True), positives(8)),
    Entry("sub, of a maximum", lambda x: (x - x.amax(1, True)).exp()),
    Entry("cumsum", lambda x: x.cumsum(1)),
    Entry("cumprod", lambda x: x.cumprod(1), Input((8,), 0.5, 1.5)),
    Entry("cummax", lambda x: x.cummax(1).values),
    Entry("cummin, with ties", lambda x: x.cummin(1), integers(8, below=4)),
]

ORDER = [
    Entry("argmax", lambda x: x.argmax(1)),
    Entry("argmin", lambda x: x.argmin(1)),
    Entry("argmax, with ties", lambda x: x.argmax(1), integers(8, below=4)),
    Entry("topk", lambda x: x.topk(3)),
    Entry("sort", lambda x: x.sort().values),
    Entry("sort, with ties", lambda x: x.sort(stable=True), integers(8, below=4)),
    Entry("argsort", lambda x: x.argsort(descending=True)),
    Entry("argsort, twice for ranks", lambda x: x.argsort().argsort()),
    Entry("median", lambda x: x.median(1).values),
    Entry("kthvalue", lambda x: x.kthvalue(3).values),
    Entry("quantile", lambda x: x.quantile(0.25, 1)),
]

CHOICES = [
    Entry("gt", torch.gt, VECTOR, VECTOR),
    Entry("where", lambda x, y: torch.where(x > 0, x, y), VECTOR, VECTOR),
    Entry("masked_fill", lambda x, m: x.masked_fill(m, 1), VECTOR, truths(8)),
    Entry("clamp", lambda x: x.clamp(-1, 1)),
    Entry("maximum", torch.maximum, VECTOR, VECTOR),
    Entry("minimum", torch.minimum, VECTOR, VECTOR),
    Entry("any", lambda x: (x > 1.5).any(1)),
    Entry("all", lambda x: (x > -1.5).all(1)),
    Entry("and, or, xor, not", lambda a, b: (a & b) ^ (~a | b), truths(8), truths(8)),
    Entry("eq, out of range", lambda x: torch.where(x == 0, 0, 1 / x), positives(8)),
    Entry("isnan", lambda x: torch.where(x.isnan(), 0, x)),
    Entry("isinf", lambda x: torch.where(x.isinf(), 0, x)),
    Entry("nan_to_num", torch.nan_to_num),
]

INTEGERS = [
    Entry("add, mul, of integers", lambda a, b: a * b + a, integers(8), integers(8)),
    Entry("floor_divide", lambda a: a // 3, integers(8)),
    Entry("remainder", lambda a: a % 3, integers(8)),
    Entry("eq", torch.eq, integers(8), integers(8)),
    Entry("count_nonzero", lambda a: a.count_nonzero(1), integers(8)),
    Entry("F.one_hot", lambda a: F.one_hot(a, 8), integers(4)),
    layer(nn.Embedding(8, 3), integers(4)),
    Entry("index_select", lambda x: x.index_select(1, INDICES)),
    Entry("gather", lambda x, i: x.gather(1, i), VECTOR, integers(3)),
    Entry("index_add", lambda x: x[:, :4].index_add(1, INDICES, x)),
    Entry("scatter", lambda x, i: x.scatter(1, i, 1.0), VECTOR, integers(1)),
    Entry(
        "scatter_add",
        lambda x, i: torch.zeros_like(x[:, :4]).scatter_add(1, i, x),
        VECTOR,
        integers(8, below=4),
    ),
]

# A last softmax would run on the client, so a product follows each of these.
ATTENTION = [
    Entry("softmax", lambda x: x.softmax(1) @ WEIGHTS),
    Entry("softmax, wide", lambda x: x.softmax(1) @ WEIGHTS, Input((8,), -20, 20)),
    Entry("log_softmax", lambda x: x.log_softmax(1) @ WEIGHTS),
    Entry("F.softmin", lambda x: F.softmin(x, 1) @ WEIGHTS),
    Entry("logsumexp", lambda x: x.logsumexp(1)),
    Entry(
        "softmax, constant mask", lambda x: mask_scores(x, MASK).softmax(1) @ WEIGHTS
    ),
    Entry(
        "softmax, public mask",
        lambda x, m: mask_scores(x, m).softmax(1) @ WEIGHTS,
        VECTOR,
        truths(8, is_public=True),
    ),
    Entry(
        "softmax, secret mask",
        lambda x, m: mask_scores(x, m).softmax(1) @ WEIGHTS,
        VECTOR,
        truths(8),
    ),
    Entry(
        "softmax, secret mask of -1e9",
        lambda x, m: mask_scores(x, m, -1e9).softmax(1) @ WEIGHTS,
        VECTOR,
        truths(8),
    ),
    Entry("F.scaled_dot_product_attention", F.scaled_dot_product_attention, *HEADS),
    Entry(
        "F.scaled_dot_product_attention, causal",
        lambda q, k, v: F.scaled_dot_product_attention(q, k, v, is_causal=True),
        *HEADS,
    ),
    Entry(
        "F.scaled_dot_product_attention, masked",
        lambda q, k, v: F.scaled_dot_product_attention(q, k, v, BAND),
        *HEADS,
    ),
    Entry(
        "nn.MultiheadAttention",
        self_attention(nn.MultiheadAttention(4, 2, batch_first=True)),
        SEQUENCE,
    ),
    layer(nn.TransformerEncoderLayer(8, 2, 8, batch_first=True), Input((3, 8), -1, 1)),
]

# A mean over the batch would mix its rows, so each row keeps its own loss.
LOSSES = [
    layer(nn.MSELoss(reduction="none"), VECTOR, VECTOR),
    layer(nn.L1Loss(reduction="none"), VECTOR, VECTOR),
    layer(nn.HuberLoss(reduction="none"), VECTOR, VECTOR),
    layer(nn.BCELoss(reduction="none"), fractions(8), fractions(8)),
    layer(nn.BCEWithLogitsLoss(reduction="none"), VECTOR, fractions(8)),
    layer(nn.NLLLoss(reduction="none"), VECTOR, integers()),
    layer(nn.CrossEntropyLoss(reduction="none"), VECTOR, integers()),
]

SHAPES = [
    Entry("reshape, permute", lambda x: x.permute(0, 3, 1, 2).flatten(1), IMAGE),
    Entry("cat, stack", lambda x: torch.stack([torch.cat([x, -x], 1)] * 2, 1)),
    Entry("chunk", lambda x: x.chunk(2, 1)),
    Entry("slices", lambda x: x[:, 1::2, -1], MATRIX),
    Entry("flip, roll", lambda x: x.flip(1).roll(3, 1)),
    Entry("repeat", lambda x: x.repeat(1, 2)),
    Entry("tril", torch.tril, MATRIX),
    Entry("diagonal", lambda x: x.diagonal(0, 1, 2), MATRIX),
    Entry("diff", torch.diff),
    Entry("F.pad", lambda x: F.pad(x, (1, 2), value=1)),
    Entry("F.pad, reflect", lambda x: F.pad(x, (1, 1, 1, 1), "reflect"), IMAGE),
    Entry("F.interpolate", lambda x: F.interpolate(x, scale_factor=2), IMAGE),
    Entry(
        "F.interpolate, bilinear", lambda x: F.interpolate(x, 6, mode="bilinear"), IMAGE
    ),
    layer(nn.PixelShuffle(2), reals(4, 2, 2)),
    layer(nn.Unfold(2), IMAGE),
]

REFUSED = [
    Entry("fft.fft", lambda x: torch.fft.fft(x).real, way_out="matrix"),
    Entry("randn_like", lambda x: x + torch.randn_like(x), way_out="as an argument"),
    Entry("nonzero", torch.nonzero, way_out="mask"),
    Entry("masked_select", lambda x: x[x > 0], way_out="mask"),
    Entry("unique", torch.unique, integers(8), way_out="mask"),
    Entry("linalg.inv", torch.linalg.inv, MATRIX, way_out="client"),
    Entry(
        "bitwise_xor",
        torch.bitwise_xor,
        integers(8),
        integers(8),
        way_out="use sums, products",
    ),
    Entry(
        "nn.KLDivLoss",
        nn.KLDivLoss(reduction="none"),
        VECTOR,
        fractions(8),
        way_out="write the formula",
    ),
    Entry("if, on a secret", lambda x: x if x.sum() > 0 else -x, way_out="torch.where"),
]

GROUPS = {
    "Activations": ACTIVATIONS,
    "Elementwise functions": ELEMENTWISE,
    "Products, convolutions, pools and recurrences": LAYERS,
    "Norms and distances": NORMS,
    "Reductions and scans": REDUCTIONS,
    "Order": ORDER,
    "Comparisons and choices": CHOICES,
    "Integers and indices": INTEGERS,
    "Softmax and attention": ATTENTION,
    "Losses": LOSSES,
    "Shapes": SHAPES,
}
WORKING = [entry for group in GROUPS.values() for entry in group]
