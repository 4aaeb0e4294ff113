"""`weft.compile`."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from weft import _core, sources
from weft.arrays import Array, get_columns, to_array, to_elements
from weft.errors import Error
from weft.importers import Example
from weft.importers.rows import MOST_ROUNDING
from weft.model import Model
from weft.progress import Listener, Progress

Range = tuple[float, float]


def compile(
    model: Any,
    samples: Any = None,
    *,
    precision: int | None = None,
    agreement: float | None = None,
    security: Literal[128, 192, 256, "none"] = 128,
    target: str = "auto",
    ranges: Range | Sequence[Range | None] | None = None,
    public: int | Sequence[int] = (),
    batch: int = 1,
    **options: Any,
) -> Model:
    """Compiles a model to run on encrypted inputs.

    Args:
        model: A PyTorch module or function, an ONNX model or its path, a fitted
            scikit-learn estimator, or MLIR text or its path.
        samples: Inputs like the real ones, from which the ranges of all values are
            taken. The first axis counts rows, and a few hundred will do. A model
            of several arguments takes a tuple, in which a public argument has its
            own shape. MLIR needs none.
        precision: The bits to which results are right. The default is 16.
        agreement: For a classifier, in place of `precision`: the share of unseen
            rows that must get the clear model's class, such as 0.99.
        security: The bits of security.
        target: "cuda", "avx512", "avx2" or "portable". The default is the fastest
            that can run here.
        ranges: `(low, high)` for the argument, or such a pair or None for each
            argument, in place of the range that the samples would give.
        public: The positions of arguments that the server knows in the clear.
        batch: How many rows one evaluation takes.
        **options: Pipeline options, such as `log_n=15` for `log-n=15`.

    Raises:
        Error: If the model, the samples or an option is refused.
    """
    kind = sources.find_kind(model)
    publics = read_positions(public)
    if not isinstance(batch, Integral) or batch < 1:
        raise Error(f"batch must be a whole number from 1, not {batch!r}")
    if kind == "mlir" and batch != 1:
        raise Error("MLIR has its own shapes, so it takes no batch")
    if kind != "mlir" and samples is None:
        raise Error("a model needs samples of its inputs: weft.compile(model, samples)")

    settings = make_options(
        {
            "precision": precision,
            "agreement": agreement,
            "security": security,
            **options,
        }
    )
    settings.set_target(str(target))
    settings.public_arguments = publics
    settings.ranges = read_ranges(ranges)

    given = (
        samples if isinstance(samples, tuple) else (samples,) * (samples is not None)
    )
    fitted = sources.get_fitted_columns(kind, model)
    arrays = [
        to_array(value, f"the samples of argument {position}", fitted)
        for position, value in enumerate(given)
    ]
    for array in arrays:
        settings.add_samples(to_elements(array))

    with Progress("Importing") as progress:
        if kind == "mlir":
            source, example = sources.read_mlir(model), None
        else:
            check_samples(arrays, publics)
            settings.columns = [fitted or get_columns(value) for value in given]
            imported = sources.import_model(kind, model, arrays, publics, int(batch))
            source, example = sources.make_source(imported), imported.example
        app = _core.compile(source, settings, Listener(progress))
    compiled = Model(app, arrays)
    if example:
        check_example(compiled, app.report().errors, example)
    return compiled


def check_example(model: Model, errors: Sequence[float], example: Example) -> None:
    """Compares a simulation with the framework, in case the import is faulty."""
    try:
        results = model.simulate(*example.arguments)
    except Error:
        return  # A sample may be a tie.
    results = results if isinstance(results, tuple) else (results,)
    for index, (got, wanted) in enumerate(zip(results, example.results, strict=True)):
        error = np.abs(got.ravel() - wanted.ravel()).max()
        # A log-softmax may double the planned error.
        if error > 2 * errors[index] + MOST_ROUNDING * np.abs(wanted).max():
            raise Error(
                f"on the first sample, result {index} of the imported model is off by "
                f"{error:.2g} from the framework's own. Either torch-mlir lowers one "
                "of its operations wrongly, or its floats have too few bits"
            )


def read_positions(public: Any) -> list[int]:
    positions = np.atleast_1d(public).tolist()
    if not all(
        type(position) is int and 0 <= position < 2**31 for position in positions
    ):
        raise Error(f"public must list positions of arguments, from 0, not {public!r}")
    return list(positions)


def read_ranges(ranges: Any) -> list[Range | None]:
    if ranges is None:
        return []
    try:
        pairs = [ranges] if isinstance(ranges[0], Real) else ranges
        return [None if pair is None else read_range(*pair) for pair in pairs]
    except (LookupError, TypeError, ValueError):
        raise Error(
            "ranges must be (low, high), or such a pair or None for each argument"
        ) from None


def read_range(low: Any, high: Any) -> Range:
    return float(low), float(high)


def make_options(values: Mapping[str, Any]) -> _core.Options:
    options = _core.Options()
    for name, value in values.items():
        if isinstance(value, bool):
            value = str(value).lower()
        elif isinstance(value, list | tuple):
            value = ",".join(map(str, value))
        if value is not None:
            options.set(name.replace("_", "-"), str(value))
    return options


def check_samples(arrays: Sequence[Array], public: Sequence[int]) -> None:
    if any(position >= len(arrays) for position in public):
        raise Error(
            f"public is {public}, but there are samples of {len(arrays)} argument(s)"
        )
    if len(set(public)) == len(arrays):
        raise Error("no argument is secret")
    for position, array in enumerate(arrays):
        if array.size == 0 or (array.ndim == 0 and position not in public):
            raise Error(f"the samples of argument {position} have no rows")
