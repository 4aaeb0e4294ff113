"""The Python in the docs and the examples runs, and the type stubs are current."""

import ast
import re
import runpy
from pathlib import Path

import pytest
from nanobind.stubgen import StubGen
from weft import _core

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert any("assert" in block for block in blocks)
    exec("\n".join(blocks), {})


@pytest.mark.parametrize("example", ["09_table", "10_images"])
def test_an_example_gives_the_clear_classes(example, capsys):
    runpy.run_path(ROOT / "examples" / example / "classify.py", run_name="__main__")
    counts = re.findall(
        r"(\d+) of (\d+) .* the clear model's class", capsys.readouterr().out
    )
    assert counts and all(int(same) >= 0.95 * int(total) for same, total in counts)


def test_the_stub_is_that_of_the_module():
    """`python -m nanobind.stubgen -m weft._core` writes it, and ruff formats it."""
    generator = StubGen(module=_core, quiet=True)
    generator.put(_core)

    def definitions(text):
        imports = ast.Import, ast.ImportFrom
        return [ast.dump(x) for x in ast.parse(text).body if not isinstance(x, imports)]

    stub = (ROOT / "python/weft/_core.pyi").read_text()
    assert definitions(stub) == definitions(generator.get())
