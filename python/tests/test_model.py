"""Compiling, simulating and running in one process."""

import os
import signal
import sys
import threading
import time

import numpy as np
import pandas as pd
import programs
import pytest
import weft


def expected(rows):
    return np.tanh(rows - rows[:, ::-1])


def test_mlir_takes_its_own_shapes(square):
    for compute in square.run, square.simulate:
        y = compute([1, -2, 3])
        assert y.dtype == np.float64
        np.testing.assert_allclose(y, [1, 4, 9], atol=9 * 2**-16)


def test_compiles_a_file(tmp_path):
    path = tmp_path / "a b.mlir"
    path.write_text(programs.SQUARE)
    for source in path, str(path):
        assert weft.compile(source, log_n=14, fuse=False).report.log_n == 14


@pytest.mark.parametrize("count", [0, 1, 4, 11])
def test_rows_go_in_turns_and_are_padded(rows_model, table, count):
    rows = table[150 : 150 + count]
    for compute in rows_model.run, rows_model.simulate:
        y = compute(rows)
        assert y.shape == (count, 2)
        np.testing.assert_allclose(y, expected(rows), atol=2**-10)


def test_a_frame_is_read_by_name(rows_model, table):
    rows = table[150:153]
    frame = pd.DataFrame({"id": list("abc"), "weight": rows[:, 1], "age": rows[:, 0]})
    np.testing.assert_allclose(rows_model.run(frame), expected(rows), atol=2**-10)


def test_public_arguments_and_several_results():
    model = weft.compile(programs.WEIGHTED, public=0, ranges=[(0, 4), (-8, 8)])
    weights = np.array([2.0, 3.0])
    for _ in range(2):
        for compute in model.run, model.simulate:
            y, first = compute(weights, [5, -7])
            np.testing.assert_allclose(y, weights * [5, -7], atol=2**-11)
            assert first.shape == () and first == pytest.approx(5, abs=2**-13)
        # The server must notice a change within the same array.
        weights[0] = 1


def test_a_missing_range_is_a_warning_at_the_caller():
    with pytest.warns(UserWarning, match="range") as caught:
        weft.compile(programs.WEIGHTED)
    assert caught[0].filename == __file__


def test_the_seed_draws_the_noise():
    model = weft.compile(programs.SQUARE.replace("3xf64", "256xf64"))
    x = np.linspace(-3, 3, 256)
    assert np.array_equal(model.simulate(x, seed=1), model.simulate(x, seed=1))
    assert not np.array_equal(model.simulate(x, seed=1), model.simulate(x, seed=2))


def change(rows, row, column, value):
    changed = rows.copy()
    changed[row, column] = value
    return changed


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda x: x[0], r"shape \(rows, 2\), not \(2,\); for one row"),
        (lambda x: x.T, r"shape \(rows, 2\), not \(2, 7\)"),
        (lambda x: change(x, 6, 1, np.nan), r"'weight'\) is NaN, which is not finite"),
        (lambda x: change(x, 6, 0, 99), r"'age'\) is 99, outside the range"),
        (lambda x: x * 1j, "a complex number"),
        (lambda x: [["1", "n/a"]], "not an array of numbers"),
        (lambda x: [[1, 2], [3]], "not an array of numbers"),
        (lambda x: pd.DataFrame(x, columns=["age", "height"]), "lacks.*'weight'"),
        (lambda x: np.ma.masked_greater(x, 4), "masked"),
    ],
)
def test_bad_input_names_its_cause(rows_model, table, make, message):
    for compute in rows_model.run, rows_model.simulate:
        with pytest.raises(weft.Error, match=message):
            compute(make(table[:7]))


def test_a_row_that_leaves_a_hidden_range_is_refused(rows_model, table):
    rows = table[:8].copy()
    rows[6] = 8, 1
    for compute, message in [
        (rows_model.run, r"^the batch of rows 4 to 7: .* is refused"),
        (rows_model.simulate, r"^row 6: in layer 'squash': .*range"),
    ]:
        with pytest.raises(weft.Error, match=message) as caught:
            compute(rows)
        assert caught.value.rows == [4, 5, 6, 7]
        y = caught.value.results
        np.testing.assert_allclose(y[:4], expected(rows[:4]), atol=2**-10)
        assert np.isnan(y[4:]).all()


@pytest.mark.parametrize(
    ("source", "keywords", "message"),
    [
        (programs.SQUARE, {"precission": 3}, "no pipeline option 'precission'"),
        (programs.SQUARE, {"precision": 99}, "precision"),
        (programs.SQUARE, {"target": "tpu"}, "tpu"),
        (programs.SQUARE, {"batch": 2}, "takes no batch"),
        (programs.SQUARE, {"ranges": (1, 0)}, "two finite numbers"),
        (programs.SQUARE, {"ranges": "wide"}, "ranges must be"),
        (programs.SQUARE, {"ranges": [None, None]}, "takes 1 argument"),
        (programs.SQUARE, {"public": 0}, "argument 0 is marked as secret"),
        (programs.WEIGHTED, {"public": [2]}, "no argument 2"),
        (programs.SQUARE.replace("mulf", "mullf"), {}, "<source>:4:.*mullf"),
        ("missing.mlir", {}, "cannot read 'missing.mlir'"),
        ("net.pt", {}, "load the model"),
        (42, {}, "not int"),
        (abs, {}, "needs samples"),
    ],
)
def test_a_refused_compilation_names_its_cause(source, keywords, message):
    with pytest.raises(weft.Error, match=message):
        weft.compile(source, **keywords)


def test_a_missing_extra_gives_its_command(monkeypatch):
    for name in list(sys.modules):
        if name.startswith("weft.importers."):
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "torch_mlir", None)
    with pytest.raises(weft.Error, match=r"pip install 'weft-he\[torch\]'"):
        weft.compile(abs, np.ones((4, 2)))


LONG_LOOP = """
func.func @long(%x: tensor<4xf64> {secret.secret, he.range = [0.0, 1.0]})
    -> tensor<4xf64> {
  %y = affine.for %i = 0 to 400 iter_args(%v = %x) -> tensor<4xf64> {
    %s = math.cos %v : tensor<4xf64>
    affine.yield %s : tensor<4xf64>
  } {he.range = [0.0, 1.0]}
  return %y : tensor<4xf64>
}"""


def interrupt(work):
    """Returns the seconds from a Ctrl-C, which a Python thread sends, to the end."""
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    start = time.monotonic()
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    return time.monotonic() - start - 0.3


def test_ctrl_c_stops_compiling_and_running(square):
    def compile_for_ever():
        while True:
            weft.compile(LONG_LOOP, precision=8)

    assert interrupt(compile_for_ever) < 5
    # This one would take many minutes.
    model = weft.compile(LONG_LOOP, precision=8, security="none", log_n=13)
    assert interrupt(lambda: model.run(np.zeros(4))) < 5
    np.testing.assert_allclose(square.run([1, 2, 3]), [1, 4, 9], atol=2**-12)


def test_all_rows_beyond_the_range_are_listed(rows_model, table):
    rows = table[:10].copy()
    rows[[1, 9]] = 1000
    with pytest.raises(weft.Error, match="outside the range") as caught:
        rows_model.run(rows)
    assert caught.value.rows == [0, 1, 2, 3, 8, 9]


def test_rows_with_names_are_read_by_name(rows_model, table):
    first, second = rows_model._inputs[0].columns
    records = [{second: b, first: a} for a, b in table[:3]]
    np.testing.assert_array_equal(
        rows_model.simulate(records, seed=np.int64(3)),
        rows_model.simulate(table[:3], seed=3),
    )


def test_arguments_of_the_wrong_type_are_refused(square, tmp_path):
    for call, message in [
        (lambda: weft.Client(square), "Model.save"),
        (lambda: weft.Server(square, b""), "Model.save"),
        (lambda: square.save(None), "its path"),
        (lambda: square.run([10**400]), "not an array of numbers"),
        (lambda: square.report.plot().save(tmp_path / "x.png"), "must end in .svg"),
        (lambda: square.report.plot().save(tmp_path / "no/x.svg"), "cannot write"),
    ]:
        with pytest.raises(weft.Error, match=message):
            call()
