"""PyTorch modules and functions, from `weft.compile` to their results."""

import dataclasses
import tempfile

import numpy as np
import pytest
import weft

torch = pytest.importorskip("torch")
pytest.importorskip("torch_mlir")
nn = torch.nn


class Layer(nn.Module):
    """A module whose `forward` is a function of the module and its input."""

    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, x):
        return self.function(self, x)


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def make_rows(*shape):
    return np.random.default_rng(0).uniform(-1, 1, (64, *shape))


def check(net, rows, dtype=torch.float32, **options):
    model = weft.compile(net, rows, precision=8, **options)
    with torch.no_grad():
        expected = net(torch.tensor(rows[:5]).to(dtype)).double().numpy()
    np.testing.assert_allclose(model.simulate(rows[:5]), expected, atol=0.02)
    return model


def test_encrypted_round_trip_of_a_fresh_layer():
    net, rows = nn.Linear(8, 3), make_rows(8)
    expected = net(torch.tensor(rows[:6]).float()).detach().numpy()
    model = weft.compile(net, rows, batch=4, precision=10)
    np.testing.assert_allclose(model.run(rows[:6]), expected, atol=0.005)
    assert net.training


@pytest.mark.parametrize("batch", [1, 4])
def test_convolutional_network(batch):
    net = nn.Sequential(
        nn.Conv2d(1, 2, 3),
        nn.BatchNorm2d(2),
        nn.SiLU(inplace=True),
        nn.AvgPool2d(2),
        nn.Flatten(),
        nn.Dropout(),
        nn.Linear(8, 3),
    )
    check(net.eval(), make_rows(1, 6, 6), batch=batch)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_types_of_weights(dtype):
    check(nn.Linear(8, 3).to(dtype), make_rows(8), dtype)


def test_masks_and_buffers_that_are_not_saved():
    net = Layer(
        lambda m, x: (x * m.gain).masked_fill(m.mask, 0), mask=torch.rand(20) > 0.5
    )
    net.register_buffer("gain", torch.rand(20), persistent=False)
    check(net, make_rows(20))


def test_functions_with_tensors_of_their_own():
    layer = nn.Linear(4, 5)
    check(lambda x: layer(x.mul_(2)), make_rows(4))
    check(lambda x: x @ torch.ones(4, 2), make_rows(4))


def test_integer_samples():
    whole = np.random.default_rng(0).integers(0, 4, (64, 3))
    check(nn.Linear(3, 2), whole)
    table = nn.Embedding(9, 5)
    model = check(table, whole, torch.int64, batch=2)
    rare = torch.tensor([[8, 0, 7]])
    np.testing.assert_allclose(model.simulate(rare), table(rare).detach(), atol=0.02)


def test_bytes_reach_the_end_of_their_type():
    pixels = np.random.default_rng(0).integers(0, 256, (64, 6), np.uint8)
    check(lambda x: x.float().mean(1) / 255, pixels, torch.uint8)


@pytest.mark.parametrize("last", [nn.Softmax(1), nn.LogSoftmax(-1), nn.Sigmoid()])
def test_a_last_softmax_or_sigmoid_is_the_clients(last):
    scores, rows = nn.Linear(8, 5), 20 * make_rows(8)
    model = check(nn.Sequential(scores, last), rows, batch=2)
    assert model.report.key_switches == check(scores, rows, batch=2).report.key_switches


@pytest.mark.parametrize("last", [nn.Softmax(1), nn.LogSoftmax(1)])
def test_a_softmax_along_another_axis_is_the_servers(last):
    check(last, make_rows(2, 3))


def test_several_arguments_and_results():
    @dataclasses.dataclass
    class Output:
        total: object
        parts: object
        loss: object = None

    def function(a, b, weights):
        return Output(a + b, {"product": a @ weights})

    a, b, weights = make_rows(4), make_rows(4)[::-1], make_rows(2)[:4]
    model = weft.compile(function, (a, b, weights), batch=2, public=[2], precision=8)
    total, product = model.simulate(a[:3], b[:3], weights)
    np.testing.assert_allclose(total, a[:3] + b[:3], atol=0.02)
    np.testing.assert_allclose(product, a[:3] @ weights, atol=0.02)


def test_report_names_the_layers():
    block = Layer(lambda m, x: torch.tanh(m.fc(torch.tanh(x))), fc=nn.Linear(4, 4))
    net = Layer(lambda m, x: m.blöck(x), blöck=block).eval()
    names = {layer.name for layer in check(net, make_rows(4)).report.layers}
    assert {"blöck: tanh", "blöck.fc", "blöck: tanh (2)"} <= names


@pytest.mark.parametrize(
    "make",
    [
        nn.Dropout,
        lambda: nn.BatchNorm1d(4),
        lambda: Layer(lambda m, x: x if m.training else x.sigmoid()),
    ],
)
def test_training_mode(make):
    net = nn.Sequential(nn.Linear(4, 4), make())
    before = {name: value.clone() for name, value in net.state_dict().items()}
    with pytest.raises(weft.Error, match=r"layer '1.*eval\(\)"):
        weft.compile(net, make_rows(4))
    assert all(module.training for module in net.modules())
    torch.testing.assert_close(dict(net.state_dict()), before)


def test_all_unsupported_operations_are_listed_quietly(capfd, monkeypatch, tmp_path):
    net = nn.Sequential(
        Layer(lambda m, x: x.lgamma()),
        Layer(lambda m, x: x + torch.randn_like(x)),
        Layer(lambda m, x: x + x.nonzero().sum()),
    )
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(weft.Error) as refusal:
        weft.compile(net.eval(), make_rows(4))
    assert str(refusal.value).splitlines()[1:] == [
        "  '0: lgamma': lgamma is not supported; write it with simpler operators, or "
        "leave it to the client",
        "  '1: randn_like': randn_like is not supported; draw the numbers outside the "
        "model, and pass them as an argument",
        "  '2: nonzero': nonzero gives a shape that depends on the data; keep all "
        "elements, and multiply them by a mask",
    ]
    assert capfd.readouterr() == ("", "")
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda m, x: x if x.sum() > 0 else -x, "layer '0' .* depends on the data"),
        (lambda m, x: x @ torch.ones(5, 2), r"layer '0' .* shape \(4, 4\)"),
        (lambda m, x: x - x.mean(0), "layer '0: mean' mixes the rows"),
        (lambda m, x: x.flip(0), "mixes the rows"),
        (lambda m, x: x.T, "mixes the rows"),
        (lambda m, x: x.flatten(), r"shape \(16,\).*batch=1"),
        (lambda m, x: x + m.count.add_(1), "buffer '0.count'"),
        (lambda m, x: "text", "must return tensors"),
    ],
)
def test_refusals(function, message, capfd):
    layer = Layer(function)
    layer.register_buffer("count", torch.zeros(1))
    with pytest.raises(weft.Error, match=message):
        weft.compile(nn.Sequential(layer).eval(), make_rows(4), batch=4)
    assert capfd.readouterr() == ("", "")
    assert layer.count == 0


@pytest.mark.parametrize(
    ("classes", "last"), [(3, nn.LogSoftmax(1)), (1, nn.Sigmoid())]
)
def test_agreement_with_a_last_function(classes, last):
    net = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, classes), last)
    rows = torch.randn(600, 4)
    y = weft.compile(net, rows[:300], agreement=0.95).simulate(rows[300:400])
    expected = net(rows[300:400]).detach().numpy()
    same = (
        (y > 0.5) == (expected > 0.5)
        if classes == 1
        else y.argmax(1) == expected.argmax(1)
    )
    assert same.mean() >= 0.95


def test_a_mask_before_a_last_softmax():
    mask = torch.tensor([False, True, False])
    check(lambda x: x.masked_fill(mask, -torch.inf).softmax(-1), make_rows(3))


@pytest.mark.parametrize("batch", [1, 4])
def test_a_result_may_not_depend_on_the_other_rows(batch):
    for net in (
        Layer(lambda m, x: m.rnn(x)[0], rnn=nn.RNN(2, 2)),
        lambda x: x / len(x),
    ):
        with pytest.raises(weft.Error, match="mixes the rows"):
            weft.compile(net, make_rows(3, 2), batch=batch)


def test_whole_samples_of_a_float_layer_allow_fractions():
    net, whole = nn.Linear(3, 2), np.random.default_rng(0).integers(0, 9, (64, 3))
    x = torch.tensor([[1.5, 2.0, 3.25]])
    y = weft.compile(net, whole).simulate(x)
    np.testing.assert_allclose(y, net(x).detach(), atol=1e-3)


def test_an_import_that_differs_from_the_model_is_refused():
    with pytest.raises(weft.Error, match="from the framework's own"):
        weft.compile(lambda x: x * (1 + torch.compiler.is_exporting()), make_rows(3))
