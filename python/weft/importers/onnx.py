"""Imports an ONNX model, through torch-mlir."""

# ruff: noqa: E402

from weft.errors import Error, require

require("onnx", extra="onnx")
require("torch_mlir", extra="onnx")

import contextlib
import dataclasses
import warnings
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.reference import ReferenceEvaluator
from torch_mlir import ir
from torch_mlir.extras import onnx_importer

from weft.importers import Example, Imported, linalg, lowering, onnx_graph, rows
from weft.importers.onnx_shapes import infer_shapes
from weft.importers.problems import Problem, UnsupportedError
from weft.importers.weights import Weights

_FRONTEND = "torch-onnx-to-torch-backend-pipeline"

#: torch-mlir knows these operators only by PyTorch's names.
_TWINS = {"onnx.Expm1": "torch.aten.expm1", "onnx.Log1p": "torch.aten.log1p"}

#: ONNX's evaluator is slow, so the check of a batch uses this many rows if it can.
_ROWS_CHECKED = 3


def import_onnx(
    model: Any, samples: Sequence[NDArray[Any]], public: Collection[int], batch: int
) -> Imported:
    """Imports a `ModelProto` or a file, for `batch` rows like those of `samples`.

    The first axis of each input counts rows, unless its position is in `public`.
    """
    examples = rows.take(samples, public, range(batch))
    with warnings.catch_warnings(action="ignore"):
        source = onnx_graph.load(model)
        imported, fixed = _lower(source, examples, public)
        examples = _cast(examples, fixed.graph)
        if batch > _ROWS_CHECKED:
            few = rows.take(examples, public, range(_ROWS_CHECKED))
            # A model with a fixed batch is checked whole.
            with contextlib.suppress(Error):
                fixed, examples = _specialize(source, few, public)[0], few
        if batch > 1:
            rows.check_independent(lambda inputs: _run(fixed, inputs), examples, public)
        rows.check_alone(
            lambda inputs: _run(_specialize(source, inputs, public)[0], inputs)[0],
            _cast(samples, fixed.graph),
            public,
        )
        # ONNX's evaluator lacks some operators.
        with contextlib.suppress(Error):
            example = Example(examples, _run(fixed, examples)[0])
            imported = dataclasses.replace(imported, example=example)
    return imported


def _lower(
    source: onnx.ModelProto, examples: rows.Arrays, public: Collection[int]
) -> tuple[Imported, onnx.ModelProto]:
    """The program, and the graph with fixed shapes that it was made from.

    ONNX defines many operators, such as Attention, by simpler ones. If torch-mlir
    refuses one, the next attempt takes its definition.
    """
    expanded: set[str] = set()
    while True:
        fixed, problems = _specialize(source, examples, public, expanded)
        try:
            with linalg.open_context() as context:
                weights = Weights()
                module = _convert(fixed, weights, context)
                if problems:
                    unsupported = lowering.find_unsupported(module, _FRONTEND)
                    raise UnsupportedError(unsupported + problems)
                name = source.graph.name
                program = linalg.make_program(module, _FRONTEND, weights, name, public)
            return program, fixed
        except UnsupportedError as error:
            refused = {problem.operator for problem in error.problems}
            if refused <= expanded:
                raise
            expanded |= refused


def _specialize(
    source: onnx.ModelProto,
    examples: rows.Arrays,
    public: Collection[int],
    expanded: Collection[str] = (),
) -> tuple[onnx.ModelProto, list[Problem]]:
    """A copy of the model with fixed shapes, and the nodes that prevent them."""
    model = onnx.ModelProto()
    model.CopyFrom(source)
    onnx_graph.fix_arguments(model.graph, examples, public)
    return infer_shapes(onnx_graph.upgrade(model), expanded)


def _convert(
    model: onnx.ModelProto, weights: Weights, context: ir.Context
) -> ir.Module:
    """The graph in the `torch` dialect. Its locations are the names of its nodes."""
    info = onnx_importer.ModelInfo(model)
    module = info.create_module(context)
    try:
        onnx_importer.NodeImporter.define_function(
            info.main_graph, module.operation, _Cache(context, weights)
        ).import_all()
    except Exception as error:
        cause = linalg.summarize(error)
        raise Error(f"torch-mlir cannot import the model: {cause}") from None
    for op in list(lowering.get_function(module).entry_block):
        with ir.InsertionPoint(op), op.location:
            replacement = _translate(op.operation)
        if replacement is not None:
            op.result.replace_all_uses_with(replacement)
            op.erase()
    return module


def _translate(op: ir.Operation) -> ir.Value | None:
    """The operator's result in the `torch` dialect, unless torch-mlir is to make it."""
    # To lower `onnx.Constant`, torch-mlir would copy each resource into an attribute.
    if not op.operands and "torch.onnx.value" in op.attributes:
        return linalg.make_literal(op.attributes["torch.onnx.value"])
    if twin := _TWINS.get(lowering.get_name(op)):
        return ir.Operation.create(twin, [op.result.type], list(op.operands)).result
    return None


class _Cache(onnx_importer.ContextCache):  # type: ignore[misc]
    """Imports tensors through `Weights`."""

    def __init__(self, context: ir.Context, weights: Weights) -> None:
        super().__init__(context)
        self._weights = weights

    def tensor_proto_to_attr(self, tensor: onnx.TensorProto) -> ir.Attribute:
        array = onnx.numpy_helper.to_array(tensor)
        if array.dtype.kind == "V":  # A type that NumPy lacks, such as bfloat16.
            array = array.view(f"u{array.itemsize}")
        element = self.tensor_element_type(tensor.data_type)
        return self._weights.make_attribute(array, element)


def _cast(arrays: rows.Arrays, graph: onnx.GraphProto) -> rows.Arrays:
    """The arrays in the types of the graph's inputs."""
    types = (value.type.tensor_type.elem_type for value in graph.input)
    dtypes = map(onnx.helper.tensor_dtype_to_np_dtype, types)
    return [array.astype(dtype) for array, dtype in zip(arrays, dtypes, strict=True)]


def _run(
    model: onnx.ModelProto, inputs: rows.Arrays
) -> tuple[rows.Arrays, list[tuple[str, float]]]:
    """Runs the model as a `rows.Run`."""
    graph = model.graph
    feeds = {value.name: a for value, a in zip(graph.input, inputs, strict=True)}
    try:
        values: Any = ReferenceEvaluator(model).run(None, feeds, intermediate=True)
    except Exception as error:
        raise Error(
            "cannot check that the model keeps the rows of a batch apart "
            f"({linalg.summarize(error)}); use batch=1"
        ) from None
    shares = [
        (node.name, float(np.isnan(value).mean()))
        for node in graph.node
        if isinstance(value := values.get(node.output[0]), np.ndarray)
    ]
    return [values[value.name].astype(np.float64) for value in graph.output], shares
