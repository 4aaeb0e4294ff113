import numpy as np
import programs
import pytest
import weft


@pytest.fixture(scope="session")
def table():
    """Rows whose two columns are close, as the samples of `on_rows` are."""
    random = np.random.default_rng(0)
    return random.uniform(0, 8, (200, 1)) + random.uniform(0, 1, (200, 2))


@pytest.fixture(scope="session")
def rows_model(table):
    return weft.compile(programs.on_rows(4), table[:150], precision=10)


@pytest.fixture(scope="session")
def square():
    return weft.compile(programs.SQUARE)
