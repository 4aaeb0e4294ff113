"""Draws networks from the layers that image models have."""

import numpy as np
from networks import Network


def pick(network, *choices):
    return choices[network.random.integers(len(choices))]


def convolve(network, x, groups=1):
    size, dilation = pick(network, 1, 2, 3), pick(network, 1, 1, 2)
    least = ((size - 1) * dilation + 2 - min(x.shape[1:])) // 2
    padding = max(pick(network, 0, 1, 2), least)
    outputs, stride = groups * pick(network, 1, 2, 3), pick(network, 1, 1, 2, 3)
    return network.convolve(x, outputs, size, stride, dilation, groups, padding)


def convolve_groups(network, x):
    divisors = [g for g in range(1, x.shape[0] + 1) if x.shape[0] % g == 0]
    return convolve(network, x, pick(network, *divisors))


def convolve_transposed(network, x):
    y = network.spread(x, pick(network, 1, 2, 3), pick(network, 0.0, 0.0, 0.5))
    return network.convolve(y, pick(network, 1, 2), pick(network, 2, 3), padding=0)


def add_residual(network, x):
    channels = x.shape[0] + pick(network, 0, 0, 3)
    return network.residual_block(x, channels, pick(network, 1, 2), lambda y: y)


def pad(network, x):
    low, high = network.random.integers(0, 3, (2, 3)).tolist()
    return network.pad(x, low, high, pick(network, 0.0, 0.5))


def concatenate(network, x):
    parts = [x, network.convolve(x, 2), network.normalize(x)]
    return network.concatenate(*(pick(network, *parts) for _ in range(2)))


def gather(network, x):
    def draw(size):
        every = np.arange(size)
        padded = [np.pad(every, 1, mode) for mode in ("reflect", "edge", "wrap")]
        return pick(network, every, every[::-1], every.repeat(2), *padded)

    return network.gather(x, *map(draw, x.shape[1:]))


def pool(network, x, kind="sum"):
    side = min(x.shape[1:])
    size = min(pick(network, 1, 2, 2, 3, 3, 4, 5, 7), side)
    dilation = pick(network, 1, 1, 2) if 2 * size <= side else 1
    padding = pick(network, 0, size // 2)
    stride = pick(network, 1, 2, size)
    return network.pool_windows(x, kind, size, stride, dilation, padding)


# Sums and products, which need no approximation.
POLYNOMIAL = [
    convolve,
    convolve,
    convolve_groups,
    convolve_transposed,
    add_residual,
    pad,
    concatenate,
    gather,
    pool,
    Network.normalize,
    Network.square,
    Network.excite,
    lambda network, x: network.cumulate(x, pick(network, 0, 1, 2)),
]
NON_POLYNOMIAL = [
    Network.relu,
    Network.silu,
    lambda network, x: network.prelu(network.convolve(x, 2)),
    lambda network, x: network.maximum(x, network.convolve(x, x.shape[0])),
    lambda network, x: pool(network, x, "max"),
    lambda network, x: pool(network, network.relu(x), pick(network, "max", "min")),
]


def draw_network(seed, layers, most=3):
    """A network of up to `most` of these layers, and its result."""
    random = np.random.default_rng(seed)
    shape = random.integers([1, 3, 3], [5, 20, 20])
    network = Network(random, random.uniform(-1, 1, (1, *shape)))
    y = network.input
    for _ in range(random.integers(1, most + 1)):
        if y.data.size < 2000:
            y = pick(network, *layers)(network, y)
    if ending := pick(network, None, network.pool, network.flatten):
        y = network.dense(ending(y), 3)
    return network, y
