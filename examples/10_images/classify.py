#!/usr/bin/env python3
"""Train a small convolutional network in PyTorch, and run it on encrypted digits."""

import torch
import weft
from sklearn.datasets import load_digits
from torch import nn

TRAINING, TESTS = 1500, 20


def train(images: torch.Tensor, labels: torch.Tensor) -> nn.Module:
    torch.manual_seed(0)
    net = nn.Sequential(
        nn.Conv2d(1, 8, 3, stride=2, padding=1),
        nn.BatchNorm2d(8),
        nn.SiLU(),
        nn.Flatten(),
        nn.Linear(8 * 4 * 4, 10),
    )
    optimizer = torch.optim.Adam(net.parameters(), lr=0.01)
    for _ in range(100):
        optimizer.zero_grad()
        torch.autograd.backward(nn.functional.cross_entropy(net(images), labels))
        optimizer.step()
    return net.eval()


def main() -> None:
    digits = load_digits()
    images = torch.tensor(digits.images[:, None] / 16, dtype=torch.float32)
    net = train(images[:TRAINING], torch.tensor(digits.target[:TRAINING]))

    model = weft.compile(net, images[:TRAINING], agreement=0.99)
    print(model.report, end="\n\n")

    # A simulation is quick enough for all unseen images. Encryption takes a few.
    unseen = images[TRAINING:]
    clear = net(unseen).argmax(dim=1).numpy()
    for how, scores in (
        ("simulated", model.simulate(unseen)),
        ("encrypted", model.run(unseen[:TESTS])),
    ):
        same = (scores.argmax(axis=1) == clear[: len(scores)]).sum()
        print(f"{same} of {len(scores)} {how} images have the clear model's class")


if __name__ == "__main__":
    main()
