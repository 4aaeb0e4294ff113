"""Tries one of ONNX's backend tests on Weft, with its first input secret."""

import decimal
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import weft
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnx.backend.test.case.node import collect_testcases

Array = NDArray[Any]

PRECISION = 10
SAMPLES = 100


@dataclass(frozen=True)
class Case:
    name: str
    model: onnx.ModelProto
    inputs: list[Array]
    outputs: list[Array]

    @property
    def is_floating(self) -> bool:
        return self.inputs[0].dtype in (np.float16, np.float32, np.float64)


def collect() -> list[Case]:
    """The tests of one operator that take and give tensors, and no text."""
    with warnings.catch_warnings(action="ignore"):
        tests = collect_testcases()
    cases = []
    for test in tests:
        assert test.model and test.data_sets
        graph = test.model.graph
        types = [v.type.tensor_type.elem_type for v in (*graph.input, *graph.output)]
        others = {onnx.TensorProto.UNDEFINED, onnx.TensorProto.STRING}
        if len(graph.node) == 1 and graph.input and others.isdisjoint(types):
            inputs, outputs = (list(map(to_array, each)) for each in test.data_sets[0])
            name = test.name.removeprefix("test_")
            cases.append(Case(name, test.model, inputs, outputs))
    return cases


def to_array(value: Any) -> Array:
    is_proto = isinstance(value, onnx.TensorProto)
    return numpy_helper.to_array(value) if is_proto else np.asarray(value)


def make_model(case: Case) -> onnx.ModelProto:
    """The graph with its whole first input as one row, and the others as weights."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    graph = model.graph
    secret, *others = graph.input
    for value, array in zip(others, case.inputs[1:], strict=True):
        graph.initializer.append(numpy_helper.from_array(array, value.name))

    if all(opset.domain for opset in model.opset_import):
        model.opset_import.add(version=onnx.defs.onnx_opset_version())
    if next(opset.version for opset in model.opset_import if not opset.domain) < 13:
        squeeze = helper.make_node("Squeeze", ["row"], [secret.name], axes=[0])
    else:
        graph.initializer.append(numpy_helper.from_array(np.array([0]), "row.axis"))
        squeeze = helper.make_node("Squeeze", ["row", "row.axis"], [secret.name])
    graph.node.insert(0, squeeze)
    element, shape = secret.type.tensor_type.elem_type, case.inputs[0].shape
    secret.CopyFrom(helper.make_tensor_value_info("row", element, [1, *shape]))
    return model


def widen(least: float, most: float) -> tuple[float, float]:
    """Rounds outwards to one digit, as a user might: [0.23, 8.1] gives [0.2, 9]."""
    if least == most:
        least, most = least - (abs(least) / 2 or 1), most + (abs(most) / 2 or 1)
    low = decimal.Context(1, decimal.ROUND_FLOOR).create_decimal(least)
    high = decimal.Context(1, decimal.ROUND_CEILING).create_decimal(most)
    return float(low), float(high)


def draw_samples(tested: Array) -> tuple[Array, tuple[float, float] | None]:
    """Rows to calibrate on, and their range. Only its ends come from `tested`."""
    random, shape = np.random.default_rng(0), (SAMPLES, *tested.shape)
    if tested.dtype.kind == "b":
        return random.random(shape) < 0.5, None
    finite = tested[np.isfinite(tested)].astype(np.float64)
    low, high = widen(finite.min(), finite.max()) if finite.size else (-1, 1)
    if "int" in tested.dtype.name:
        low, high = np.floor(low), np.ceil(high)
        if tested.dtype.kind in "iu":  # NumPy has no limits for 2 or 4 bits.
            limits = np.iinfo(tested.dtype)
            low, high = max(low, limits.min), min(high, limits.max)
        return np.rint(random.uniform(low, high, shape)).astype(np.int64), (low, high)
    return random.uniform(low, high, shape), (low, high)


def find_difference(case: Case) -> str | None:
    """How the simulated results are wrong, if they are. Raises `weft.Error`."""
    samples, bounds = draw_samples(case.inputs[0])
    model = weft.compile(
        make_model(case), samples, ranges=bounds, precision=PRECISION, target="cuda"
    )
    results = model.simulate(case.inputs[0][None])
    results = results if isinstance(results, tuple) else (results,)
    for index, (got, wanted) in enumerate(zip(results, case.outputs, strict=True)):
        # Weft adds an axis for the row, unless a result starts with one of size 1.
        if got.shape not in (wanted.shape, (1, *wanted.shape)):
            return f"result {index} has the shape {got.shape}, not {wanted.shape}"
        error = np.abs(got - wanted.astype(np.float64)).max(initial=0)
        if not error <= get_tolerance(wanted):
            return f"result {index} is off by {error:.3g}"
    return None


def get_tolerance(wanted: Array) -> float:
    """The precision, plus the rounding of ONNX's own result. Integers are exact."""
    if "float" not in wanted.dtype.name:
        return 0
    unit = np.abs(wanted[np.isfinite(wanted)].astype(np.float64)).max(initial=1)
    rounding = np.spacing(np.ones((), wanted.dtype))
    return float(unit) * (2.0**-PRECISION + float(rounding))
