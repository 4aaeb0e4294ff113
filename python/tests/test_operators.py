"""Each of PyTorch's common operators gives PyTorch's result, or a way out."""

import pytest
import weft

pytest.importorskip("torch")
pytest.importorskip("torch_mlir")

import catalogue
import operator_page
import trials


@pytest.mark.parametrize("entry", catalogue.WORKING, ids=lambda entry: entry.name)
def test_an_operator_gives_the_result_of_pytorch(entry):
    trials.compare(entry, trials.compile_entry(entry))


@pytest.mark.parametrize("entry", catalogue.REFUSED, ids=lambda entry: entry.name)
def test_a_refusal_has_a_way_out(entry):
    with pytest.raises(weft.Error, match=f"; .*{entry.way_out}"):
        trials.compile_entry(entry)


def test_the_page_lists_the_catalogue():
    """`python python/tests/operator_page.py` writes it again.

    Costs are not compared, since calibration may round otherwise on another CPU.
    """
    rows = operator_page.PAGE.read_text().splitlines()
    listed = [row.strip("| ").split(" | ")[:2] for row in rows if row.startswith("| `")]
    entries = catalogue.WORKING + catalogue.REFUSED
    assert listed == [operator_page.describe(entry) for entry in entries]
