"""ONNX models, from `weft.compile` to their results."""

import warnings

import numpy as np
import pytest
import weft

onnx = pytest.importorskip("onnx")
pytest.importorskip("torch_mlir")

ROWS = np.random.default_rng(0).uniform(-1, 1, (64, 4))
WEIGHTS = np.random.default_rng(1).uniform(-1, 1, (4, 6)).astype(np.float32)


def parse(body, inputs="float[N, 4] x", opset=17):
    """A model of `x` and the weights `w`, which gives `y`."""
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": {opset}, "other": 1]>'
        f"net ({inputs}) => (float[N, M] y) {{ {body} }}"
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(WEIGHTS, "w"))
    return model


def check(source, expected, **options):
    model = weft.compile(source, ROWS, precision=8, **options)
    np.testing.assert_allclose(model.simulate(ROWS[:5]), expected[:5], atol=0.02)
    return model


@pytest.mark.parametrize("rows", ["N", "?", "4"])
def test_batch_dimension(rows):
    source = parse("y = MatMul(x, w)", f"float[{rows}, 4] x")
    before = source.SerializeToString()
    model = check(source, ROWS @ WEIGHTS, batch=4)
    np.testing.assert_allclose(model.run(ROWS[:5]), ROWS[:5] @ WEIGHTS, atol=0.02)
    assert source.SerializeToString() == before


def test_old_opset_with_weights_as_inputs():
    body = "a = MatMul(x, w) b = Unsqueeze<axes = [1]>(a) y = ReduceSum<axes = [2]>(b)"
    source = parse(body, "float[N, 4] x, float[4, 6] w", opset=9)
    source.graph.output[0].type.tensor_type.ClearField("shape")
    check(source, (ROWS @ WEIGHTS).sum(1).reshape(-1, 1, 1))


def test_shapes_and_branches_are_computed_at_once():
    body = """
        rows = Shape<end = 1>(x)
        two = Constant<value_ints = [2]>()
        shape = Concat<axis = 0>(rows, two, two)
        square = Reshape(x, shape)
        few = Less(rows, two)
        y = If(few) <then_branch = a () => (float[] z) { z = Neg(square) },
                     else_branch = b () => (float[] z) { z = Identity(square) }>
    """
    check(parse(body, "float[1, 4] x"), -ROWS.reshape(-1, 2, 2), batch=1)
    check(parse(body, "float[2, 4] x"), ROWS.reshape(-1, 2, 2), batch=2)


def test_integer_input():
    tokens = np.arange(64) % 4
    source = parse("y = Gather(w, x)", "int64[N] x")
    model = weft.compile(source, tokens, batch=2, ranges=[(0, 3)], precision=8)
    np.testing.assert_allclose(model.simulate(tokens[:4]), WEIGHTS, atol=0.02)


def test_external_data(tmp_path):
    source, path = parse("y = MatMul(x, w)"), tmp_path / "net.onnx"
    onnx.save(source, path, save_as_external_data=True, location="w", size_threshold=0)
    check(path, ROWS @ WEIGHTS)
    with pytest.raises(weft.Error, match="pass the model's path"):
        weft.compile(onnx.load(path, load_external_data=False), ROWS)
    (tmp_path / "w").unlink()
    with pytest.raises(weft.Error, match=r"cannot read .*net\.onnx"):
        weft.compile(path, ROWS)


@pytest.mark.parametrize("content", [b"", b"not a model"])
def test_files_that_are_not_onnx(content, tmp_path):
    (tmp_path / "net.onnx").write_bytes(content)
    with pytest.raises(weft.Error, match="as ONNX"):
        weft.compile(tmp_path / "net.onnx", ROWS)


@pytest.mark.parametrize("dynamo", [False, True])
def test_exports_from_pytorch(dynamo, tmp_path):
    torch = pytest.importorskip("torch")
    if dynamo:
        pytest.importorskip("onnxscript")
    torch.manual_seed(0)
    nn, path, x = torch.nn, tmp_path / "net.onnx", torch.tensor(ROWS).float()
    net = nn.Sequential(nn.Linear(4, 8), nn.GELU(), nn.Linear(8, 3)).eval()
    free = {"dynamic_shapes": [{0: "N"}]} if dynamo else {"dynamic_axes": {"x": [0]}}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(net, (x,), path, input_names=["x"], dynamo=dynamo, **free)
    check(path, net(x).detach().numpy(), batch=8)


def test_report_names_the_nodes():
    source = parse("a = MatMul(x, w) y = Tanh(a)")
    source.graph.node[0].name = name = 'a "name" \\ é'
    model = check(source, np.tanh(ROWS @ WEIGHTS))
    assert {name, "Tanh 1"} <= {layer.name for layer in model.report.layers}


def test_all_unsupported_operations_are_listed_quietly(capfd):
    body = """
        noise = RandomNormal<shape = [1, 4]>()
        a = Add(x, noise)
        b = other.Custom(a)
        c = NonZero(a)
        d = Cast<to = 1>(c)
        y = Add(b, d)
    """
    with pytest.raises(weft.Error) as refusal:
        weft.compile(parse(body), ROWS)
    assert [line.split(";")[0] for line in str(refusal.value).splitlines()[1:]] == [
        "  'RandomNormal 0': RandomNormal is not supported",
        "  'Custom 2': other.Custom is not supported",
        "  'NonZero 3': NonZero gives a shape that depends on the data",
    ]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("body", "inputs", "message"),
    [
        ("y = Neg(x)", "float[2, 4] x", "use batch=2"),
        ("y = Neg(x)", "float[N, 5] x", r"'x' has the shape \(any, 5\)"),
        ("y = Add(x, z)", "float[N, 4] x, float[N, 4] z", "2 inputs"),
        ("y = MatMul(w, x)", "float[N, 4] x", "layer 'MatMul 0' is not valid"),
        ("y = Add(x, z)", "float[N, 4] x", "reads 'z'"),
        ("y = Softmax<axis = 0>(x)", "float[N, 4] x", "'Softmax 0' mixes the rows"),
        ("y = Transpose(x)", "float[N, 4] x", "batch=1"),
    ],
)
def test_refusals(body, inputs, message):
    with pytest.raises(weft.Error, match=message):
        weft.compile(parse(body, inputs), ROWS, batch=8)


@pytest.mark.parametrize("softmax", ["Softmax", "Softmax<axis = 1>"])
def test_a_last_softmax_is_the_clients(softmax):
    powers = np.exp(ROWS @ WEIGHTS)
    source = parse(f"a = MatMul(x, w) y = {softmax}(a)")
    model = check(source, powers / powers.sum(1, keepdims=True))
    scores = check(parse("y = MatMul(x, w)"), ROWS @ WEIGHTS)
    assert model.report.key_switches == scores.report.key_switches


def pool(attributes):
    return parse(f"""
        shape = Constant<value_ints = [-1, 1, 1, 4]>()
        image = Reshape(x, shape)
        means = AveragePool<ceil_mode = 1, {attributes}>(image)
        y = Flatten(means)
    """)


def test_a_window_that_hangs_over_averages_only_its_elements():
    window = "kernel_shape = [1, 3], count_include_pad = 1"
    expected = np.stack([ROWS[:, :3].mean(1), ROWS[:, 2:].mean(1)], axis=1)
    check(pool(f"{window}, strides = [1, 2]"), expected)
    for more in "strides = [1, 3]", "pads = [0, 1, 0, 1]":
        with pytest.raises(weft.Error, match="runtimes disagree"):
            weft.compile(pool(f"{window}, {more}"), ROWS)


def test_tokens_read_a_table():
    source = parse("y = Gather(w, x)", "int64[N] x")
    model = weft.compile(source, np.arange(32) % 3, precision=8)
    np.testing.assert_allclose(model.simulate([3, 0]), WEIGHTS[[3, 0]], atol=0.02)


def test_a_result_may_not_depend_on_the_other_rows():
    with pytest.raises(weft.Error, match="mixes the rows"):
        weft.compile(parse("y = Softmax<axis = 0>(x)"), ROWS)


def test_an_operator_that_torch_mlir_lacks_gives_way_to_its_definition():
    source = parse("a = Swish(x) b = MatMul(a, w) y = Swish(b)", opset=24)
    hidden = ROWS / (1 + np.exp(-ROWS)) @ WEIGHTS
    model = check(source, hidden / (1 + np.exp(-hidden)), batch=4)
    assert {"Swish 0", "Swish 2"} <= {layer.name for layer in model.report.layers}


def test_a_recurrence_that_stops_early_is_refused():
    body = """
        shape = Constant<value_ints = [4, 1, 1]>()
        steps = Reshape(x, shape)
        one = Constant<value = float[1, 1, 1] {1}>()
        lengths = Constant<value = int32[1] {2}>()
        y = RNN<hidden_size = 1>(steps, one, one, "", lengths)
    """
    with pytest.raises(weft.Error, match="RNN with sequences of several lengths"):
        weft.compile(parse(body), ROWS)
