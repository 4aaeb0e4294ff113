"""Reports, plots and progress bars."""

import io
import sys
import time
from xml.etree import ElementTree

import numpy as np
import programs
import pytest
import weft
from weft.progress import Progress


def test_layers_add_up_to_the_whole(rows_model):
    report = rows_model.report
    names = [layer.name for layer in report.layers]
    assert sum(layer.milliseconds for layer in report.layers) == pytest.approx(
        report.milliseconds
    )
    squash = report.layers[names.index("squash")]
    assert squash.highest_level > squash.lowest_level and 10 < squash.bits < 30
    assert "for 4 row(s)" in str(report) and "\nsquash " in str(report)


def test_names_stay_text(table, tmp_path):
    model = weft.compile(programs.on_rows(1, r"<b x='1'>&\1B\0A"), table, precision=8)
    report = model.report
    shown = r"<b x='1'>&\x1b\n"
    assert shown in str(report)
    report.plot().save(tmp_path / "plot.svg")
    for markup in (
        report._repr_html_(),
        report.accuracy._repr_html_(),
        (tmp_path / "plot.svg").read_text(),
    ):
        assert shown in ElementTree.fromstring(f"<div>{markup}</div>").itertext()


def test_simulate_names_the_layer_that_loses_accuracy():
    source = """
    func.func @f(%x: tensor<4xf64> {secret.secret, he.range = [0.0, 2.0]})
        -> tensor<4xf64> {
      %a = arith.mulf %x, %x : tensor<4xf64> loc("square")
      %difference = arith.subf %a, %x : tensor<4xf64> loc("cancel")
      %b = arith.mulf %difference, %x : tensor<4xf64> loc("cancel")
      %c = arith.mulf %b, %x : tensor<4xf64> loc("scale")
      return %c : tensor<4xf64>
    }"""
    y, accuracy = weft.compile(source).simulate(np.full(4, 1.001), explain=True)
    np.testing.assert_allclose(y, 0.001 * 1.001**3, atol=2**-16)
    assert accuracy.worst_layer == "cancel" and accuracy.losses["cancel"] > 7


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_progress_shows_only_on_a_terminal(monkeypatch, stream):
    monkeypatch.setattr(sys, "stderr", stream())
    with Progress("Quick"):
        pass
    with Progress("Slow", total=4) as progress, Progress("Inner"):
        progress.done = 1
        time.sleep(1.5)
    text = sys.stderr.getvalue()
    assert ("Slow [#####     " in text and text.endswith(" \r")) == (stream is Terminal)
    assert "Quick" not in text and "Inner" not in text
